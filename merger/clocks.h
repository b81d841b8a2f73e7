/* Turns each machine's ticks into nanoseconds of the run. Ranks that share a clock share one
 * conversion, so their order is kept exactly. Machines are aligned by their wall clocks. */
#pragma once

#include "formats/recording_file.h"

struct run_clock {
    uint64_t reference_ticks;
    int64_t reference_ns; /* Unix time, and after clocks_align() time of the run */
    int64_t scaled_ns_per_tick;
    int64_t baseline_ns;
    uint32_t reference_rank;
    uint64_t first_ticks;
};

enum {
    CLOCK_SCALE_BITS = 40,
};

HOT_INLINE int64_t clock_to_ns(const struct run_clock *clock, uint64_t ticks)
{
    __int128 scaled =
        (__int128)(int64_t)(ticks - clock->reference_ticks) * clock->scaled_ns_per_tick;
    return (int64_t)((uint64_t)clock->reference_ns + (uint64_t)(scaled >> CLOCK_SCALE_BITS));
}

/* Clocks by their id. */
GHashTable *clocks_new(void);

/* Returns the file's clock, which `clocks` owns. One thread at a time. */
const struct run_clock *clocks_add(GHashTable *clocks, const struct recording_file *file);

/* Makes the earliest start time 0, and returns its Unix time. */
int64_t clocks_align(GHashTable *clocks);
