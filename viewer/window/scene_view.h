/* A widget that shows a scene of a tape. It keeps the painted picture as one render node and lays
 * the playhead over it, so that GTK redraws only the few pixels that a moving playhead touches. */
#pragma once

#include "viewer/chart/plot.h"
#include "viewer/chart/theme.h"
#include "viewer/window/tape.h"

#include <gtk/gtk.h>

#define SCENE_VIEW_TYPE (scene_view_get_type())
G_DECLARE_DERIVABLE_TYPE(RanktapeSceneView, scene_view, RANKTAPE, SCENE_VIEW, GtkWidget)

struct _RanktapeSceneViewClass {
    GtkWidgetClass parent;

    /* What the widget shows at its present size. */
    struct scene_request (*request)(RanktapeSceneView *view);

    /* Called only when the scene, the size or the theme has changed. Returns an image of the
     * widget's size, which stays the callee's. */
    cairo_surface_t *(*paint)(RanktapeSceneView *view, const struct scene *scene,
                              const struct theme *theme);

    /* Draws what changes more often than the picture. */
    void (*overlay)(RanktapeSceneView *view, GtkSnapshot *snapshot, const struct theme *theme);
};

void *scene_view_new(GType type, RanktapeTape *tape, const char *accessible_name);
RanktapeTape *scene_view_tape(void *view);

/* The scene on the screen, or NULL before the first frame. */
const struct scene *scene_view_scene(void *view);

/* For overlays. */
void scene_view_fill(GtkSnapshot *snapshot, uint32_t colour, float alpha, struct plot area);
void scene_view_outline(GtkSnapshot *snapshot, uint32_t colour, struct plot area);
void scene_view_playhead(GtkSnapshot *snapshot, const struct theme *theme, double x, int top,
                         int bottom);
