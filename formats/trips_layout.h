/* The two files of a run that counts loops' trips: the plan that the tracer carries out, and each
 * rank's counts. Both serve one experiment only, so no other version of them is read. */
#pragma once

#include <inttypes.h>

#define TRIP_PLAN_MAGIC "RTPLAN01"
#define TRIP_COUNTS_MAGIC "RTTRIP01"

/* In the job's folder. It takes the world's id and the rank. */
#define TRIP_COUNTS_NAME "trips-%016" PRIx64 "-%" PRIu32 ".counts"

enum {
    MAX_PLANNED_LOOPS = 24,
    MAX_PLAN_BYTES = 64 << 20,
    PATCH_BYTES = 5,
    SHORT_TALLIES = 64,
    TRIP_BINS = 42,
    MAX_COUNTED_BLOCKS = 32,
};

/* What became of a loop. */
enum trip_outcome {
    TRIPS_COUNTED,
    TRIPS_OTHER_MACHINE,
    TRIPS_NO_BINARY,
    TRIPS_UNREADABLE_CODE,
    TRIPS_NO_ROOM,
    TRIPS_NOT_LOADED,
    TRIPS_OTHER_BYTES,
    TRIPS_OUT_OF_REACH,
    TRIPS_NOT_WRITABLE,
    TRIPS_BUSY_THREADS,
    TRIP_OUTCOMES,
};

/* In one pass of a loop's own instructions. */
enum pass_amount {
    PASS_SCALAR_FLOPS,
    PASS_VECTOR_FLOPS,
    PASS_SINGLE_FLOPS, /* of those two, the ones on 32 bits or fewer */
    PASS_SCALAR_INSTRUCTIONS,
    PASS_VECTOR_INSTRUCTIONS,
    PASS_BYTES,
    PASS_AMOUNTS,
};

struct planned_loop {
    uint64_t key_hash;
    double amounts[PASS_AMOUNTS]; /* of each trip, apart from the blocks that are counted */
    uint32_t block_amounts[MAX_COUNTED_BLOCKS][PASS_AMOUNTS];
    uint32_t has_exact_amounts;
    uint32_t outcome;
};

/* The copies follow it. */
struct trip_plan {
    char magic[8];
    uint64_t checksum; /* of all that follows */
    int64_t profile_unix_ns;
    uint32_t loop_count;
    uint32_t copy_count;
    struct planned_loop loops[MAX_PLANNED_LOOPS];
};

/* The counting copy of one function's loops. Its fixups, its patches and its code follow. The
 * code's first 8 bytes are for the address of the tracer's helper. Addresses are as linked. */
struct planned_copy {
    uint64_t module_hash; /* of the build id's bytes or, without one, of the path */
    uint64_t function_address;
    uint64_t function_bytes;
    uint64_t function_hash;
    uint32_t loop_bits;
    uint32_t fixup_count;
    uint32_t patch_count;
    uint32_t code_bytes; /* a multiple of 8 */
};

enum fixup_kind {
    FIXUP_DISTANCE, /* from the code's start to `address` */
    FIXUP_TALLIES,  /* from the thread pointer to the pointer to the thread's tallies */
};

/* Fills in 4 bytes of the code. */
struct copy_fixup {
    uint64_t address;
    uint32_t offset;
    uint32_t kind;
};

/* A jump from the function into the code. */
struct copy_patch {
    uint64_t address;
    uint64_t offset;
};

/* One thread's counts of one loop. A *mark* is an entry's trips plus 1, so that 0 is no entry. */
struct trip_tally {
    uint64_t open_mark; /* the latest entry's, unless a register holds that */
    uint64_t open_stack;
    uint64_t is_tangled; /* an entry began before an earlier one had ended, as in recursion */
    uint64_t short_entries[SHORT_TALLIES]; /* by mark */
    uint64_t long_trips;
    uint64_t long_least;
    uint64_t long_most;
    uint64_t long_entries[TRIP_BINS];
    uint64_t block_runs[MAX_COUNTED_BLOCKS];
};

/* Then come `thread_room` owners of 8 bytes, and for each of them a tally for each loop. */
struct trip_counts {
    char magic[8];
    uint64_t plan_checksum;
    double cycles_per_ns;
    uint32_t thread_room; /* a multiple of 8; threads that find none share the last */
    uint32_t is_finished;
    uint32_t is_overcrowded;
    uint32_t unused;
    uint8_t outcomes[MAX_PLANNED_LOOPS];
};

static inline uint64_t trip_counts_bytes(uint32_t thread_room, uint32_t loop_count)
{
    return sizeof(struct trip_counts) +
           thread_room * (sizeof(uint64_t) + loop_count * sizeof(struct trip_tally));
}

/* Bin 0 is for no trips, and bin n for 2^(n-1) to 2^n - 1. The last has no end. */
#define TRIP_BIN(trips)                                                                            \
    (!(trips) ? 0 : (trips) >> (TRIP_BINS - 1) ? TRIP_BINS - 1 : 64 - __builtin_clzll(trips))
