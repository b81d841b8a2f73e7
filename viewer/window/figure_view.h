/* A figure in the window: it scrolls, and its areas answer to the pointer and the keys. */
#pragma once

#include "viewer/window/surface.h"

struct figure_view {
    GtkWidget *widget; /* the scrolled window */
    GtkWidget *surface;
    RanktapeDesk *desk;
    bool follows_zoom;
    struct figure own;
    struct figure *figure; /* that, or the desk's event */
    struct asker asker;
    struct canvas canvas;
    GskRenderNode *picture;
    unsigned painted_events;
    bool is_stale;

    bool has_cursor;
    graphene_point_t cursor;
    bool has_pointer;
    graphene_point_t pointer;
    graphene_point_t press;
};

/* It takes over the figure, and lasts as long as its widget. */
struct figure_view *figure_view_new(RanktapeDesk *desk, RanktapeSession *session,
                                    struct figure figure, bool follows_zoom);
void figure_view_show(struct figure_view *view, struct figure figure);

/* Back to the top, after a change to its question. */
void figure_view_rewind(struct figure_view *view);
