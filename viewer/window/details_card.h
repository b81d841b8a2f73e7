/* Paints the card that describes what is under the pointer. */
#pragma once

#include "analysis/picture/details.h"
#include "viewer/chart/chart.h"

struct card_size {
    int width_px;
    int height_px;
    int label_width_px;
};

/* Never larger than the chart: long lines are shortened, and the last ones left out. */
struct card_size details_card_measure(const struct chart *chart, const struct details *details);

/* With its corner at cairo's origin. */
void details_card_paint(const struct chart *chart, const struct details *details,
                        struct card_size size, cairo_t *cr);
