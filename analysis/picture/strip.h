/* What each lane was doing over a range of time, at a screen's resolution. */
#pragma once

#include "formats/bin_times.h"

#include <stdatomic.h>

/* A scan of this many calls leaves a frame most of its time. */
#define STRIP_FRAME_BUDGET 240000
#define STRIP_NO_BUDGET UINT64_MAX

struct strip_request {
    int64_t from_ns; /* may lie outside the run */
    int64_t to_ns;
    uint32_t columns; /* at most this many bins plus one, or TILE_CELLS if that is more */
    uint32_t level;   /* lane n covers rows [n * 4^level, (n + 1) * 4^level) */
    uint32_t first_lane;
    uint32_t lane_count;
    uint64_t call_budget;      /* where the index is too coarse, scan at most so many calls */
    const atomic_bool *cancel; /* may be NULL; a cancelled answer is not exact */
};

/* Bin b covers [(first_bin + b) << shift, (first_bin + b + 1) << shift) ns. Bins are aligned to
 * powers of two, so that a picture does not shimmer as it moves, and lie within the run. */
struct grid {
    int64_t first_bin;
    uint32_t shift;
    uint32_t bin_count;
};

struct grid grid_over(const struct timeline *timeline, int64_t from_ns, int64_t to_ns,
                      uint32_t columns);

struct strip {
    struct grid grid;
    uint32_t lane_count;
    bool is_exact;      /* false: over budget, so some cells repeat the index's wider ones */
    struct cell *cells; /* lane by lane */
    size_t capacity;
    struct bin_times bins;
    struct row_scan row;
};

/* Both use `strip`, which starts zeroed and keeps its memory for the next query of that timeline.
 * The first only counts the calls to be scanned, until they pass the budget. */
uint64_t strip_cost(const struct timeline *timeline, const struct strip_request *request,
                    struct strip *strip);
void strip_query(const struct timeline *timeline, const struct strip_request *request,
                 struct strip *strip);
void strip_release(struct strip *strip);
