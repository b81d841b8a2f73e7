/* Saves a timeline or a figure as PNG, SVG or PDF, as the file's name says. */
#pragma once

#include "viewer/chart/chart.h"
#include "viewer/figures/figure.h"

enum {
    HEADLINE_PX = 32,
};

struct picture {
    int width_px;
    int height_px;
    const struct theme *theme;
    GVariant *outline; /* for the title, and any warning */
    const char *ranks;
    const struct scene *scene; /* with the next two, or else `figure` */
    struct range time_ns;
    struct figure *figure;
    int top;                                /* how far the figure is scrolled */
    void (*paint)(cairo_t *cr, void *data); /* for what is neither */
    void *data;                             /* for that, or the session of a figure in the window */
};

bool picture_has_ending(const char *path);

/* The height that is left under the title and any warning. */
int picture_body_px(const struct picture *picture);
struct chart picture_chart(const struct picture *picture, int scale);

/* Shapes are drawn over rows of twice as many pixels. */
int picture_scale(const char *path);

/* On failure, whatever was at `path` is left as it was. */
MUST_USE bool picture_save(const struct picture *picture, const char *path, GError **error);
