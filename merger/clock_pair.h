/* The difference between two clocks, from the traffic both ways between them. */
#pragma once

#include "merger/clock_bounds.h"

/* At two times of the first clock: the start of the run, and its end. */
struct clock_pair {
    uint32_t first;
    uint32_t second;
    double times_ns[2];
    double ahead_ns[2]; /* how far the second clock is most likely ahead */
    double doubt_ns[2]; /* an estimate */
    double least_ns[2]; /* and what the traffic allows */
    double most_ns[2];
    bool is_steady; /* some straight line leaves every message going forwards */
};

/* Clocks that are `nearly_right` move only as far as the traffic demands. */
struct clock_pair clock_pair_fit(const struct hull *there, const struct hull *back, double begin_ns,
                                 double end_ns, bool nearly_right);
