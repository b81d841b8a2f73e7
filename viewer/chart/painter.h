/* What the parts of a chart paint with: cairo for shapes and text, bare pixels for the bulk. */
#pragma once

#include "viewer/chart/palette.h"
#include "viewer/chart/plot.h"
#include "viewer/chart/text.h"

struct painter {
    cairo_t *cr; /* on an RGB24 image, with a whole number as its device scale */
    const struct theme *theme;
    const struct palette *palette;
    const struct scene *scene;
    struct text *text;
    struct plot plot;
};

/* The plot's own device pixels. */
struct pixels {
    uint32_t *first;
    ptrdiff_t stride; /* in pixels */
    int width;
    int height;
    int scale;
};

/* Makes `*image` an image of the given logical size, keeping it if it already is one. */
void painter_fit_image(cairo_surface_t **image, int width, int height, int scale);

/* Use no cairo between these two. */
struct pixels painter_begin_pixels(const struct painter *painter);
void painter_end_pixels(const struct painter *painter);

static inline double painter_x_of_time(const struct painter *painter, double time_ns)
{
    return plot_x_of_time(&painter->plot, &painter->scene->request.viewport.time_ns, time_ns);
}

static inline struct bar painter_bar(const struct painter *painter, uint32_t band)
{
    return plot_bar(&painter->plot, band, painter->scene->bands->len);
}
