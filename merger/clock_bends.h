/* Over a long run, drifts change with the heat. Where no straight line fits, the run is cut into
 * stretches, each is fitted by itself, and the lines are joined at their ends. */
#pragma once

#include "merger/clock_fit.h"

/* As many stretches as the bounds of these clocks leave room for. */
struct clock_stretches clock_bends_plan(const struct clock_bounds *bounds, int64_t duration_ns);

/* Fills a bend for each end of each stretch, clock after clock. No first bend is negative. */
struct clock_verdict clock_bends_fit(const struct clocks *clocks, const struct clock_bounds *bounds,
                                     int64_t *bends_ns);
