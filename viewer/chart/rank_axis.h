/* Paints the bands' labels left of the plot, with those of any outliers. */
#pragma once

#include "viewer/chart/painter.h"

enum {
    NAME_AXIS_PX = 150, /* for hosts, and for a view's objects */
};

/* Enough for any label, so that the plot keeps still as the rows are zoomed. */
int rank_axis_width_px(int64_t rank_count);
void rank_axis_paint(const struct painter *painter);
