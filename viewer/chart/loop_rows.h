/* Under each rank's bar, a row of the hot loops that it was in. */
#pragma once

#include "viewer/chart/painter.h"

enum {
    LEAST_LOOP_PITCH_PX = 20, /* lower bands have no room for one */
};

void loop_rows_paint(const struct painter *painter);

/* Neighbours in the code differ most. */
uint32_t loop_colour(uint32_t loop);
