/* Gives each communicator a key that all its members compute alike, without a message. The merger
 * rebuilds the members from each rank's own place in it. */
#pragma once

#include "tracer/mpi_family.h"

/* Kept as an MPI attribute, so MPI tells us of every copy and every free. */
struct communicator {
    uint64_t collective_count;
    uint64_t id;
    uint64_t key;
    uint64_t child_count;
    int size;
    int rank;
    int remote_size;
    int peer_count; /* how many ranks can be addressed */
    int in_degree;  /* of its topology */
    int out_degree;
    bool is_second_group;
    bool has_world_order;
};

/* `world_key` tells a spawned world from the others of its job. */
MUST_USE bool communicators_start(uint64_t world_key);

/* Never NULL: no communicator, or an invalid one, has id and size 0. */
struct communicator *communicator_of(MPI_Comm comm);

/* After a call that every member of `parent` makes. `made` may be MPI_COMM_NULL. */
void communicator_made(MPI_Comm parent, MPI_Comm made);

/* Around a call that duplicates `parent`. MPI also copies attributes in calls that only some of the
 * parent's members make, and those copies must not count as its children. Returns what was
 * expected before, since an attribute's callback may duplicate another. */
MPI_Comm communicator_expect_copy(MPI_Comm parent);

/* After a call that only the members of `made` make. */
void communicator_joined(MPI_Comm made);

/* The same, where `made` is a part of `parent`. */
void communicator_picked(MPI_Comm parent, MPI_Comm made);

/* The key for the next communicator that all members of `parent` make. */
uint64_t communicator_next_key(MPI_Comm parent);

/* For the intercommunicator of a spawn, whose children are its second group. */
void communicator_spawned(MPI_Comm made, uint64_t key, bool is_child);

/* A child of `parent` with the same members, which the caller frees. NULL without memory. */
struct communicator *communicator_clone(struct communicator *parent);
