/* Outlines the stretch under the pointer, and puts its details beside it. */
#pragma once

#include "viewer/chart/chart.h"

#include <gtk/gtk.h>

/* Draws nothing unless the point is in the plot. */
void hover_snapshot(GtkSnapshot *snapshot, const struct chart *chart, const struct scene *scene,
                    double x, double y);
