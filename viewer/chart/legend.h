/* Names, under the plot, the colours that are in it. */
#pragma once

#include "viewer/chart/messages.h"
#include "viewer/chart/rows.h"

/* Room for all of the timeline's kinds if a few lines hold them, so that the plot keeps still. */
int legend_height_px(struct text *text, const struct palette *palette, int width_px,
                     bool has_loops);
void legend_paint(const struct painter *painter, int height_px, const struct kind_set *painted,
                  enum messages_shown messages);
