/* Maps a plan's copies beside their modules, and leads the program into them. */
#pragma once

#include "formats/trips_layout.h"

/* Sets the outcome of each loop whose module is loaded. */
void trip_patches_apply(const struct trip_plan *plan, uint8_t outcomes[MAX_PLANNED_LOOPS]);
