/* How much arithmetic and traffic the trips of a loop have. */
#pragma once

#include "analysis/trips/detour.h"

/* Inner loops and calls are left out. If trips differ, it chooses blocks to count as well, unless
 * that would cost too much beside a trip's `cycles`: then it takes the mean of the paths. The
 * detour has all its loops. */
void pass_amounts_plan(struct planned_loop *planned, struct counted_loop *counted,
                       const struct detour *detour, struct code_reader *reader, double cycles);
