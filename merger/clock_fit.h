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

/* Adds `offset_ns + rate * t` to each time t. */
struct clock_line {
    double offset_ns;
    double rate;
    bool is_linked; /* to any other clock, by traffic both ways */
};

struct clock_verdict {
    uint64_t unlinked_count; /* clocks outside the largest group */
    int64_t error_ns;        /* between any two of one group, if their drifts are steady */
    bool is_steady;          /* the traffic does not deny that they are */
};

/* `lines` start zeroed. For `nearly_right`, see clock_pair.h. */
struct clock_verdict clock_lines_fit(const struct clock_bounds *bounds, size_t count,
                                     const struct clock_span *spans, bool nearly_right,
                                     struct clock_line *lines);
