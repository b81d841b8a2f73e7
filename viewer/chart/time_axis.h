/* Paints round times above the plot, and their grid lines across it. */
#pragma once

#include "viewer/chart/painter.h"

enum {
    TIME_AXIS_HEIGHT_PX = 28
};

void time_axis_paint(const struct painter *painter);
