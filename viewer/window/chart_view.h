/* A timeline in the window, with its playhead, marks and hover card. */
#pragma once

#include "viewer/window/live_scene.h"

enum drag {
    DRAG_NONE,
    DRAG_UNDECIDED, /* a click, unless it moves on */
    DRAG_VIEW,
    DRAG_PLAYHEAD,
    DRAG_BOX,
    DRAG_RULER,
};

struct chart_view {
    GtkWidget *surface;
    RanktapeDesk *desk;
    struct pane pane;
    bool is_whole; /* it shows the whole run whatever the zoom, and a click leads on */
    struct live_scene live;

    bool has_pointer;
    double x;
    double y;
    enum drag drag;
    double start_x;
    double start_y;
    struct asker hover_asker;
    struct figure hovered;
};

/* It lasts as long as its surface. */
struct chart_view *chart_view_new(RanktapeDesk *desk, RanktapeSession *session, struct look look,
                                  bool is_whole);

/* NULL if the widget is no timeline. */
struct chart_view *chart_view_of(GtkWidget *widget);

/* In pointer.c. */
void pointer_attach(struct chart_view *view);

/* In pane_bar.c: the timeline under its menus. One that is `removable` has buttons to unlink and to
 * close it. */
GtkWidget *pane_bar_wrap(struct chart_view *view, bool is_removable);
