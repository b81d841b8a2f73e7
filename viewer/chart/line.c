#include "viewer/chart/line.h"

#include <math.h>

/* Narrows the part [*enter, *leave] of a line to where one coordinate is within [0, limit]. */
static bool clip_coordinate(double from, double change, double limit, double *enter, double *leave)
{
    if (change == 0)
        return from >= 0 && from <= limit;
    double at_zero = -from / change;
    double at_limit = (limit - from) / change;
    *enter = MAX(*enter, MIN(at_zero, at_limit));
    *leave = MIN(*leave, MAX(at_zero, at_limit));
    return *enter <= *leave;
}

bool line_clip(struct line *line, double width, double height)
{
    double across = line->to_x - line->from_x;
    double down = line->to_y - line->from_y;
    double enter = 0, leave = 1;
    if (!clip_coordinate(line->from_x, across, width, &enter, &leave) ||
        !clip_coordinate(line->from_y, down, height, &enter, &leave))
        return false;
    *line = (struct line){line->from_x + enter * across, line->from_y + enter * down,
                          line->from_x + leave * across, line->from_y + leave * down};
    return true;
}

double line_steps(const struct line *line)
{
    return 1 + MAX(fabs(line->to_x - line->from_x), fabs(line->to_y - line->from_y));
}

/* One coordinate of a line, in device pixels. */
struct course {
    double from;
    double to;
    int limit;
    ptrdiff_t stride;
};

/* Wu's method: a step along the longer coordinate shares its ink between pixels side by side. */
void line_blend(const struct pixels *pixels, const struct line *line, uint32_t colour, double alpha)
{
    int scale = pixels->scale;
    struct course x = {line->from_x * scale, line->to_x * scale, pixels->width, 1};
    struct course y = {line->from_y * scale, line->to_y * scale, pixels->height, pixels->stride};
    bool is_steep = fabs(y.to - y.from) > fabs(x.to - x.from);
    struct course along = is_steep ? y : x;
    struct course aside = is_steep ? x : y;

    double slope = along.to == along.from ? 0 : (aside.to - aside.from) / (along.to - along.from);
    int first = MAX(0, (int)MIN(along.from, along.to));
    int last = MIN(along.limit - 1, (int)MAX(along.from, along.to));
    int64_t edge = llround((aside.from + (first + 0.5 - along.from) * slope - scale / 2.0) * 65536);
    int64_t edge_step = llround(slope * 65536);
    uint32_t ink = (uint32_t)(alpha * 256);
    for (int step = first; step <= last; step++, edge += edge_step) {
        int near = (int)(edge >> 16);
        if (near < 0 || near + scale >= aside.limit)
            continue;
        uint32_t far_ink = (uint32_t)(edge & 0xffff) * ink >> 16;
        uint32_t *pixel = pixels->first + step * along.stride + near * aside.stride;
        for (int i = 0; i < scale; i++, pixel += aside.stride)
            *pixel = colour_mix(*pixel, colour, i == 0 ? ink - far_ink : ink);
        *pixel = colour_mix(*pixel, colour, far_ink);
    }
}
