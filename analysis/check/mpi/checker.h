/* What all MPI checks share: the ranks' states, ways to look calls up, and the way to complain. */
#pragma once

#include "analysis/check/mpi/call_rules.h"
#include "analysis/check/problems.h"
#include "analysis/selection.h"
#include "analysis/waits/call_traits.h"
#include "formats/call_block.h"
#include "formats/int_map.h"

enum {
    /* A call that has lasted for less may just have been caught passing. */
    LEAST_WAIT_NS = 200000000,
};

enum fate {
    FATE_UNKNOWN,
    FATE_FINISHED,
    FATE_CUT_OFF, /* it was killed with its job, or still runs */
    FATE_ABORTED,
    FATE_EXITED,
    FATE_DIED,
};

/* A call that a problem is about. Site 0 is unknown. */
struct spot {
    uint32_t rank;
    uint32_t row;
    uint32_t site;
    int64_t time_ns;
};

struct checked_rank {
    struct timeline_rank record;
    enum fate fate;
    struct spot waiter; /* a call that waits for it */
    bool is_refused;    /* MPI ended the job over its arguments, so its last sizes mean nothing */
    bool is_explained;  /* a problem already says how it ended */
    bool is_truncated;  /* a problem says that a message is too long for it */
};

/* The block that was last looked into. A zeroed one is empty. */
struct block_cache {
    struct call_block block;
    struct call_block_entry entry;
    uint32_t row;
};

/* A worker may look calls up through a copy that has a cache of its own. */
struct checker {
    struct problems *problems;
    const struct timeline *timeline;
    const struct selection *selection;
    uint32_t *traits; /* these two by site */
    struct call_rule *rules;
    struct checked_rank *ranks;
    uint32_t *rank_of_row;
    bool *is_whole; /* by rank: every call that it made is in the timeline */
    bool are_all_whole;
    bool *is_chosen;      /* by rank */
    struct int_map spins; /* by site, of those that were asked about */
    struct block_cache cache;
};

void checker_start(struct checker *checker, struct problems *problems,
                   const struct timeline *timeline, const struct selection *selection);
void checker_release(struct checker *checker);

/* False also for a peer that is no rank. */
static inline bool checker_is_whole(const struct checker *checker, int64_t rank)
{
    return (uint64_t)rank < checker->timeline->rank_count && checker->is_whole[rank];
}

static inline bool checker_rank_has(const struct checker *checker, uint32_t rank, uint32_t flags)
{
    return checker->ranks[rank].record.flags & flags;
}

/* Whether several of its threads may be in MPI at once. */
bool checker_calls_may_overlap(const struct checker *checker, uint32_t rank);

const char *checker_call_name(const struct checker *checker, uint32_t site);
enum call_class checker_call_class(const struct checker *checker, uint32_t site);

/* Its pointers last until the next look-up. One that was not found has site 0 and no details. */
struct found_call {
    struct spot spot;
    int64_t end_ns;
    bool never_returned;
    const struct transfer *transfers;
    size_t transfer_count;
    const struct collective_part *collective;
};

struct found_call checker_call_at(struct checker *checker, uint32_t row, int64_t time_ns);
struct found_call checker_last_call(struct checker *checker, uint32_t row);

/* Passes over waits for OpenMP, and pauses. */
struct found_call checker_last_mpi_call(struct checker *checker, uint32_t row);

/* For a loose end. */
struct found_call checker_call_of_thread(struct checker *checker, uint32_t rank, int64_t thread,
                                         int64_t number);

struct members {
    uint32_t count;
    bool is_inter;
    const int32_t *ranks; /* NULL for all, in order */
};

struct members checker_members(const struct checker *checker, int64_t communicator);

/* Negative if it is unknown. */
static inline int64_t members_at(struct members members, uint32_t index)
{
    return members.ranks ? (int64_t)members.ranks[index] : index;
}
