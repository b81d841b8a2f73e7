/* Under each rank's bar, a row of the hot loops that it was in. */
#pragma once

#include "viewer/chart/painter.h"

enum {
    LOOP_COLOURS = 7,
    LEAST_LOOP_PITCH_PX = 20, /* lower bands have no room for one */
};

void loop_rows_paint(const struct painter *painter);

/* The same for all copies of a source loop. Past the hottest few, they are all grey. */
uint32_t loop_colour(const struct loop_profile *profile, uint32_t loop);
