/* What goes by whole stretches of one key: names, so that colour is not the only clue, and the row
 * of loops under each bar. */
#pragma once

#include "viewer/chart/painter.h"

enum {
    LEAST_LOOP_PITCH_PX = 20, /* lower bands have no room for loops */
};

void stretches_paint_names(const struct painter *painter);
void stretches_paint_loops(const struct painter *painter, struct key_set *painted);
