/* What the mouse and the touchpad do on the chart: zoom, pan and place the playhead. */
#pragma once

#include "viewer/chart/plot.h"
#include "viewer/window/tape.h"

#include <gtk/gtk.h>

enum drag {
    DRAG_NONE,
    DRAG_UNDECIDED, /* a click, unless it moves */
    DRAG_VIEW,
    DRAG_PLAYHEAD,
};

struct pointer {
    GtkWidget *widget;
    RanktapeTape *tape;
    const struct plot *plot;
    bool is_inside;
    double x;
    double y;
    enum drag drag;
    double dragged_x;
    double dragged_y;
};

/* Adds the controllers to `pointer->widget`. The first three fields must be set, and last as long
 * as the widget. */
void pointer_attach(struct pointer *pointer);
