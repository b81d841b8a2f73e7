/* Paints each band's cells.
 *
 * A cell is computing's colour with a bar of its top call rising from the bottom, as high as the
 * share of time in calls. A thin band has too few heights for that, and is tinted by the share
 * instead. A rare call that is present but not on top hangs a mark from the top. */
#pragma once

#include "viewer/chart/painter.h"

struct kind_set {
    bool has[MAX_KINDS];
};

/* Adds the kinds that it painted to `painted`. */
void rows_paint(const struct painter *painter, struct kind_set *painted);
