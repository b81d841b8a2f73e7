/* Names, under the plot, the colours that are in it. */
#pragma once

#include "viewer/chart/messages.h"

enum {
    LEGEND_LINE_PX = 20,
    LEGEND_PADDING_PX = 5,
};

void legend_paint(const struct painter *painter, int line_count, const struct key_set *keys,
                  const struct key_set *loops, enum messages_shown messages);
