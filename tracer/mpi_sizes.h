/* The sizes in mpi_calls.txt. An argument that MPI ignores on this rank may be anything, so it is
 * never read; and an invalid one counts as 0, and is left for MPI to report. */
#pragma once

#include "formats/checksum.h"
#include "tracer/mpi_communicators.h"

enum {
    KNOWN_TYPE_BITS = 7,
};

/* Predefined types only: the handle of any other can come back with a new size. */
struct known_type {
    MPI_Datatype type;
    uint64_t size_bytes;
};

extern struct known_type known_types[1 << KNOWN_TYPE_BITS] __attribute__((visibility("hidden")));

void sizes_start(void);
uint64_t ask_type_bytes(MPI_Datatype type);

/* Counts are ints, or MPI_Counts in a large-count call. */
struct counts {
    const void *values;
    size_t value_bytes;
};

#define COUNTS(array) ((struct counts){array, sizeof *(array)})
#define all_bytes(peer_count, counts, type) range_bytes(0, peer_count, COUNTS(counts), type)
#define own_bytes(group, counts, type)                                                             \
    range_bytes((group)->rank, (group)->size > 0, COUNTS(counts), type)
#define mixed_bytes(peer_count, counts, types) typed_bytes(peer_count, COUNTS(counts), types)

uint64_t range_bytes(int first_peer, int peer_count, struct counts counts, MPI_Datatype type);
uint64_t typed_bytes(int peer_count, struct counts counts, const MPI_Datatype *types);

HOT_INLINE struct known_type *known_type_slot(MPI_Datatype type)
{
    return &known_types[hash_top_bits((uintptr_t)type) >> (64 - KNOWN_TYPE_BITS)];
}

HOT_INLINE uint64_t bytes(int64_t count, MPI_Datatype type)
{
    if (UNLIKELY(count <= 0))
        return 0;
    const struct known_type *known = known_type_slot(type);
    return (uint64_t)count *
           (LIKELY(known->type == type) ? known->size_bytes : ask_type_bytes(type));
}

static inline bool is_root(const struct communicator *group, int root)
{
    return group->remote_size ? root == MPI_ROOT : group->size > 0 && root == group->rank;
}

/* Whether the root gathers from or scatters to this rank. An intercommunicator's root does not. */
static inline bool takes_part(const struct communicator *group, int root)
{
    return root >= 0 && root < group->peer_count;
}

static inline bool is_leaf(const struct communicator *group, int root)
{
    return takes_part(group, root) && !is_root(group, root);
}

static inline bool in_place_at_root(const struct communicator *group, int root, const void *buffer)
{
    return buffer == MPI_IN_PLACE && !group->remote_size && is_root(group, root);
}
