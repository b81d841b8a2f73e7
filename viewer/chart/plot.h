/* Where times and bands lie in a picture. Coordinates are logical pixels. */
#pragma once

#include "viewer/chart/viewport.h"

#include <stdint.h>

struct plot {
    int x;
    int y;
    int width;
    int height;
};

/* The part of a band's height that is painted; the rest is the gap to its neighbours. */
struct bar {
    int y;
    int height;
};

struct bar plot_bar(const struct plot *plot, uint32_t band, uint32_t band_count);

static inline double plot_x_of_time(const struct plot *plot, const struct range *range_ns,
                                    double time_ns)
{
    return plot->x + range_fraction_of(range_ns, time_ns) * plot->width;
}

/* Both run from 0 to 1 inside the plot. */
static inline double plot_across(const struct plot *plot, double x)
{
    return (x - plot->x) / plot->width;
}

static inline double plot_down(const struct plot *plot, double y)
{
    return (y - plot->y) / plot->height;
}

static inline bool plot_holds(const struct plot *plot, double x, double y)
{
    return x >= plot->x && x < plot->x + plot->width && y >= plot->y && y < plot->y + plot->height;
}
