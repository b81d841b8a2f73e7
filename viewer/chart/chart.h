/* The whole picture of a scene: axes, rows, messages, legend and any warning. It needs no display,
 * and is the same in the window and in a screenshot. */
#pragma once

#include "viewer/chart/painter.h"

enum {
    CHART_LEAST_WIDTH_PX = 400,
    CHART_LEAST_HEIGHT_PX = 240,
    CHART_HEADLINE_PX = 32, /* the title, then the warning */
};

struct chart {
    /* Set by the owner. Sizes are logical pixels, and no less than the least above. */
    int width_px;
    int height_px;
    int scale;
    const struct theme *theme;
    bool has_title;
    bool shows_messages;
    bool shows_loops;

    /* Set by chart_request() and chart_paint(). */
    struct plot plot;
    int legend_height_px;
    char *warning; /* see captions_warning() */
    cairo_surface_t *image;

    const struct timeline *timeline;
    const struct selection *selection;
    struct palette *palette;
    struct text *text;
};

/* The timeline and the selection must outlive the chart. */
struct chart *chart_new(const struct timeline *timeline, const struct selection *selection);
void chart_free(struct chart *chart);

typedef struct chart Chart;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Chart, chart_free)

/* What to ask scene_query() so that the answer fits the chart. */
struct scene_request chart_request(struct chart *chart, const struct viewport *viewport);

/* Paints `chart->image`. If there is no memory for it, that is left in cairo's error state. */
void chart_paint(struct chart *chart, const struct scene *scene);
