/* A widget that its owner paints. It is drawn again whenever its desk or the theme changes, and can
 * lie in a scrolled window. */
#pragma once

#include "viewer/desk/desk.h"
#include "viewer/picture_file.h"
#include "viewer/window/widgets.h"

/* The first is the only one that must be set. */
struct surface_owner {
    void (*draw)(void *data, GtkSnapshot *snapshot);
    void (*hide)(void *data);
    void (*release)(void *data);
    /* For an export. The picture comes with its size, theme and ranks. */
    void (*describe)(void *data, struct picture *picture);
};

#define SURFACE_TYPE (surface_get_type())
G_DECLARE_FINAL_TYPE(RanktapeSurface, surface, RANKTAPE, SURFACE, GtkWidget)

struct _RanktapeSurface {
    GtkWidget parent;
    RanktapeDesk *desk;
    const struct surface_owner *owner;
    void *data;
    GtkAdjustment *adjustments[2]; /* by orientation */
    int content_px[2];
    guint resizing;
};

GtkWidget *surface_new(RanktapeDesk *desk, const char *name, const struct surface_owner *owner,
                       void *data);
void surface_set_content(GtkWidget *surface, int width_px, int height_px);

/* Adds the controller, with a handler that gets `data` first. */
void surface_listen(GtkWidget *surface, void *controller, const char *signal, GCallback handler,
                    void *data);

/* The rest is for drawing. */
void surface_fill(GtkSnapshot *snapshot, uint32_t colour, float alpha, struct plot area);
void surface_outline(GtkSnapshot *snapshot, uint32_t colour, struct plot area);
void surface_playhead(GtkSnapshot *snapshot, double x, int top, int bottom);

/* A short text on a rounded ground, as near to centred on `x` as the width allows. */
void surface_tag(GtkSnapshot *snapshot, const char *text, uint32_t colour, double x, int top,
                 int width_px);

/* The progress of slow work, or why it failed. */
void surface_status(GtkWidget *surface, GtkSnapshot *snapshot, const struct asker *asker);
