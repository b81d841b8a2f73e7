/* Where a loop's trip begins. */
#pragma once

#include "analysis/code/graph.h"

/* The header's first instruction. In a loop that begins with its test, as unoptimised ones do, it
 * is the one after that has passed. */
uint32_t find_trip_start(const struct graph *graph, uint32_t loop);
