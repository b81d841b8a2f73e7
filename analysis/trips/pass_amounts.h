/* How much arithmetic and traffic one trip of a loop has. */
#pragma once

#include "analysis/code/graph.h"
#include "formats/trips_layout.h"

/* Inner loops and calls are left out. With branches, it is the mean of the paths. */
void pass_amounts_fill(struct planned_loop *planned, const struct graph *graph,
                       struct code_reader *reader, uint32_t loop, uint32_t trip_start);
