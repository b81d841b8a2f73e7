/* What the parts of a chart paint with: cairo for shapes and text, bare pixels for the bulk. */
#pragma once

#include "viewer/chart/palette.h"
#include "viewer/chart/plot.h"
#include "viewer/chart/scene.h"
#include "viewer/chart/text.h"

struct painter {
    cairo_t *cr;
    cairo_t *raster; /* on an RGB24 image with a whole number as its scale; `cr`, unless that keeps
                        shapes */
    const struct theme *theme;
    struct palette *palette;
    const struct scene *scene;
    struct text *text;
    struct plot plot;
    struct range time_ns;
};

/* The plot's own device pixels. */
struct pixels {
    uint32_t *first;
    ptrdiff_t stride; /* in pixels */
    int width;
    int height;
    int scale;
};

struct key_set {
    bool has[MAX_KEYS];
    bool has_odd_computing;
};

/* Makes `*image` an image of the given logical size, keeping it if it already is one. */
void painter_fit_image(cairo_surface_t **image, int width, int height, int scale);

/* Use no cairo between these two. */
struct pixels painter_begin_pixels(const struct painter *painter);
void painter_end_pixels(const struct painter *painter);

/* The bin under each of so many columns, or -1. The caller frees them. */
int32_t *painter_find_bins(const struct painter *painter, const struct layer *layer, int width);

/* Within the plot. */
double painter_x_of_bin(const struct painter *painter, const struct layer *layer, uint32_t bin);
uint32_t painter_key_colour(const struct painter *painter, const struct layer *layer, uint32_t key);

static inline double painter_x_of_time(const struct painter *painter, double time_ns)
{
    return plot_x_of_time(&painter->plot, &painter->time_ns, time_ns);
}

static inline double painter_x_of_tie(const struct painter *painter, float time)
{
    const struct question *asked = &painter->scene->question;
    return painter_x_of_time(painter, (double)asked->from_ns +
                                          time * (double)(asked->to_ns - asked->from_ns));
}

static inline double painter_y_of_place(const struct painter *painter, uint32_t place)
{
    return painter->plot.y + scene_depth_of_place(painter->scene, place) * painter->plot.height /
                                 painter->scene->bands.count;
}

static inline struct bar painter_bar(const struct painter *painter, uint32_t band)
{
    return plot_bar(&painter->plot, band, painter->scene->bands.count);
}
