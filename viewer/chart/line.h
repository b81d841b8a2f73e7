/* Thin, smooth lines straight into pixels: cairo's stroker takes too long for thousands. */
#pragma once

#include "viewer/chart/painter.h"

struct line {
    double from_x;
    double from_y;
    double to_x;
    double to_y;
};

/* Cuts the line down to what lies within (0, 0) and (width, height). False if nothing does. */
bool line_clip(struct line *line, double width, double height);

/* How many steps line_blend() takes, which is also how many pixels the line darkens. */
double line_steps(const struct line *line);

/* The line is clipped, in logical pixels from the corner of `pixels`, and one such pixel wide. */
void line_blend(const struct pixels *pixels, const struct line *line, uint32_t colour,
                double alpha);
