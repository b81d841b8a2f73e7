/* Paints each band's spots.
 *
 * In colours, a spot is computing's colour with a bar of its key rising from the bottom, as high as
 * its share. A thin band has too few heights for that, and is tinted by the share instead. A mark
 * hangs from the top. A gradient or a line shows an amount or, for names, the share. */
#pragma once

#include "viewer/chart/painter.h"

enum {
    TALL_BAR_PX = 12,
    AMOUNT_STEPS = 6, /* in colours */
};

/* Adds the keys that it painted to `painted`. */
void rows_paint(const struct painter *painter, struct key_set *painted);
uint32_t rows_level_colour(const struct painter *painter, int level);
