/* Paints the bands' ranks left of the plot, and right of it where they lie among all rows. */
#pragma once

#include "viewer/chart/painter.h"

/* Enough for any label, so that the plot keeps still as the rows are zoomed. */
int rank_axis_width_px(struct text *text, const struct timeline *timeline);
void rank_axis_paint(const struct painter *painter);
