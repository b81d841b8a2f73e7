/* Finds each clock's offset and drift. Those linked by traffic both ways are fitted together, by
 * least squares, to the first of them. Such a group keeps that one's wall clock, and is only moved
 * on as far as traffic from other groups demands. */
#pragma once

#include "merger/clock_bounds.h"

/* When a clock's ranks start and end, as it is before the fit. */
struct clock_span {
    int64_t begin_ns;
    int64_t end_ns;
};

struct clock_verdict {
    uint64_t unlinked_count; /* clocks outside the largest group */
    int64_t error_ns;        /* between any two of one group, if drifts are steady */
};

struct clock_verdict clocks_fit(struct clocks *clocks, const struct clock_bounds *bounds,
                                const struct clock_span *spans);
