/* Turns each machine's ticks into nanoseconds of the run. Ranks that share a clock share one
 * conversion, so their order is kept exactly. It starts from the machine's wall clock, and
 * clock_fit.h then corrects it. */
#pragma once

#include "formats/recording_file.h"

/* Far past any real run, and low enough that sums of times do not overflow. */
#define MAX_TIME_NS (1LL << 60)

/* Equal parts of the run, each 2^shift ns long. */
struct clock_stretches {
    uint32_t count;
    uint32_t shift;
};

struct run_clock {
    uint64_t id;
    uint64_t reference_ticks;
    int64_t reference_ns; /* Unix time, and after clocks_align() time of the run */
    int64_t scaled_ns_per_tick;
    int64_t baseline_ns;
    uint32_t reference_rank;
    uint32_t first_rank;
    uint64_t first_ticks;
    uint32_t index;      /* in the order of their first ranks */
    uint32_t peer_count; /* the most that any of its ranks sends to */
    struct clock_stretches stretches;
    const int64_t *bends_ns; /* NULL, or what to add at each end of a stretch */
};

enum {
    CLOCK_SCALE_BITS = 40,
};

HOT_INLINE int64_t clock_length_ns(const struct run_clock *clock, uint64_t ticks)
{
    return (int64_t)((__int128)(int64_t)ticks * clock->scaled_ns_per_tick >> CLOCK_SCALE_BITS);
}

int64_t clock_bend(const struct run_clock *clock, int64_t time_ns);

HOT_INLINE int64_t clock_to_ns(const struct run_clock *clock, uint64_t ticks)
{
    int64_t time_ns = (int64_t)((uint64_t)clock->reference_ns +
                                (uint64_t)clock_length_ns(clock, ticks - clock->reference_ticks));
    return LIKELY(!clock->bends_ns) ? time_ns : clock_bend(clock, time_ns);
}

struct clocks {
    GHashTable *by_id;
    GPtrArray *all;                   /* by index, after clocks_align() */
    struct clock_stretches stretches; /* none, unless their bends are being sought */
};

void clocks_init(struct clocks *clocks);
void clocks_release(struct clocks *clocks);

/* What one file says of its clock. */
struct run_clock clock_of_file(const struct recording_file *file);

/* Returns the clock of that id, which `clocks` owns. One thread at a time, in any order. */
struct run_clock *clocks_add(struct clocks *clocks, const struct run_clock *seen);

/* Makes the earliest start time 0, and returns what that time was. */
int64_t clocks_align(struct clocks *clocks);

/* Adds `offset_ns + rate * t` to each time t. */
void clock_correct(struct run_clock *clock, double offset_ns, double rate);
