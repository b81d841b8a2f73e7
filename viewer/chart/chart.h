/* The whole picture of a scene: axes, rows, lines and legend. It needs no display, and is the same
 * in the window and in a file. */
#pragma once

#include "viewer/chart/painter.h"

enum {
    CHART_LEAST_WIDTH_PX = 300,
    CHART_LEAST_HEIGHT_PX = 100,
};

/* Sizes are logical pixels. Its owner sets all but the image, and destroys that. */
struct chart {
    int width_px;
    int height_px;
    int scale;
    const struct theme *theme;
    int64_t rank_count;
    bool is_bare; /* nothing but rows */
    struct range time_ns;
    cairo_surface_t *image;
};

struct plot chart_plot(const struct chart *chart, const struct scene *scene);

/* Completes a question that has its look, so that the answer fits the chart. */
void chart_fit_question(const struct chart *chart, struct question *question);

/* Paints the image. With `shapes`, only the rows' pixels go through that, and all else stays
 * shapes. If there is no memory for the image, that is left in cairo's error state. */
void chart_paint(struct chart *chart, const struct scene *scene, cairo_t *shapes);

/* Asks for the event at a point of the plot: the one that is drawn there, however short. */
struct question chart_question_at(const struct chart *chart, const struct scene *scene, double x,
                                  double y);
