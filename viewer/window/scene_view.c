#include "viewer/window/scene_view.h"

#include "viewer/window/live_scene.h"

#include <adwaita.h>
#include <math.h>

enum {
    PLAYHEAD_CAP_PX = 6
};

typedef struct {
    RanktapeTape *tape;
    struct live_scene *live;
    GskRenderNode *picture;
    graphene_rect_t bounds;
    const struct theme *theme;
} RanktapeSceneViewPrivate;

G_DEFINE_ABSTRACT_TYPE_WITH_PRIVATE(RanktapeSceneView, scene_view, GTK_TYPE_WIDGET)

static void keep_picture(RanktapeSceneViewPrivate *self, cairo_surface_t *image)
{
    g_clear_pointer(&self->picture, gsk_render_node_unref);
    self->picture = gsk_cairo_node_new(&self->bounds);
    cairo_t *cr = gsk_cairo_node_get_draw_context(self->picture);
    cairo_set_source_surface(cr, image, 0, 0);
    cairo_paint(cr);
    cairo_destroy(cr);
}

static void scene_view_snapshot(GtkWidget *widget, GtkSnapshot *snapshot)
{
    RanktapeSceneView *view = RANKTAPE_SCENE_VIEW(widget);
    RanktapeSceneViewClass *class = RANKTAPE_SCENE_VIEW_GET_CLASS(view);
    RanktapeSceneViewPrivate *self = scene_view_get_instance_private(view);
    graphene_rect_t bounds =
        GRAPHENE_RECT_INIT(0, 0, gtk_widget_get_width(widget), gtk_widget_get_height(widget));
    const struct theme *theme =
        adw_style_manager_get_dark(adw_style_manager_get_default()) ? &theme_dark : &theme_light;

    struct scene_request request = class->request(view);
    if (live_scene_update(self->live, &request) || theme != self->theme ||
        !graphene_rect_equal(&bounds, &self->bounds)) {
        self->theme = theme;
        self->bounds = bounds;
        keep_picture(self, class->paint(view, live_scene_get(self->live), theme));
    }
    gtk_snapshot_append_node(snapshot, self->picture);
    class->overlay(view, snapshot, theme);
}

static void scene_view_realize(GtkWidget *widget)
{
    RanktapeSceneViewPrivate *self = scene_view_get_instance_private(RANKTAPE_SCENE_VIEW(widget));
    self->live = live_scene_new(self->tape->timeline, self->tape->selection, widget);
    GTK_WIDGET_CLASS(scene_view_parent_class)->realize(widget);
}

/* Unlike disposal, this never waits for a last reference: no worker outlives the window. */
static void scene_view_unrealize(GtkWidget *widget)
{
    RanktapeSceneViewPrivate *self = scene_view_get_instance_private(RANKTAPE_SCENE_VIEW(widget));
    g_clear_pointer(&self->live, live_scene_free);
    g_clear_pointer(&self->picture, gsk_render_node_unref);
    GTK_WIDGET_CLASS(scene_view_parent_class)->unrealize(widget);
}

static void scene_view_finalize(GObject *object)
{
    g_object_unref(scene_view_tape(object));
    G_OBJECT_CLASS(scene_view_parent_class)->finalize(object);
}

static void scene_view_class_init(RanktapeSceneViewClass *class)
{
    G_OBJECT_CLASS(class)->finalize = scene_view_finalize;
    GTK_WIDGET_CLASS(class)->snapshot = scene_view_snapshot;
    GTK_WIDGET_CLASS(class)->realize = scene_view_realize;
    GTK_WIDGET_CLASS(class)->unrealize = scene_view_unrealize;
}

static void scene_view_init(RanktapeSceneView *view)
{
    gtk_widget_set_hexpand(GTK_WIDGET(view), TRUE);
    gtk_widget_set_overflow(GTK_WIDGET(view), GTK_OVERFLOW_HIDDEN);
    g_signal_connect_object(adw_style_manager_get_default(), "notify::dark",
                            G_CALLBACK(gtk_widget_queue_draw), view, G_CONNECT_SWAPPED);
}

void *scene_view_new(GType type, RanktapeTape *tape, const char *accessible_name)
{
    RanktapeSceneView *view = g_object_new(type, "accessible-role", GTK_ACCESSIBLE_ROLE_IMG, NULL);
    RanktapeSceneViewPrivate *self = scene_view_get_instance_private(view);
    self->tape = g_object_ref(tape);
    g_signal_connect_object(tape, "changed", G_CALLBACK(gtk_widget_queue_draw), view,
                            G_CONNECT_SWAPPED);
    gtk_accessible_update_property(GTK_ACCESSIBLE(view), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                   accessible_name, -1);
    return view;
}

RanktapeTape *scene_view_tape(void *view)
{
    RanktapeSceneViewPrivate *self = scene_view_get_instance_private(view);
    return self->tape;
}

const struct scene *scene_view_scene(void *view)
{
    RanktapeSceneViewPrivate *self = scene_view_get_instance_private(view);
    return self->picture ? live_scene_get(self->live) : NULL;
}

void scene_view_fill(GtkSnapshot *snapshot, uint32_t colour, float alpha, struct plot area)
{
    struct channels fill = colour_channels(colour);
    if (area.width > 0 && area.height > 0)
        gtk_snapshot_append_color(snapshot, &(GdkRGBA){fill.red, fill.green, fill.blue, alpha},
                                  &GRAPHENE_RECT_INIT(area.x, area.y, area.width, area.height));
}

void scene_view_outline(GtkSnapshot *snapshot, uint32_t colour, struct plot area)
{
    const struct plot sides[] = {
        {area.x, area.y, area.width, 1},
        {area.x, area.y + area.height - 1, area.width, 1},
        {area.x, area.y, 1, area.height},
        {area.x + area.width - 1, area.y, 1, area.height},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(sides); i++)
        scene_view_fill(snapshot, colour, 1, sides[i]);
}

void scene_view_playhead(GtkSnapshot *snapshot, const struct theme *theme, double x, int top,
                         int bottom)
{
    /* The halo keeps the line apart from calls of a like colour. */
    int middle = (int)lround(x);
    scene_view_fill(snapshot, theme->background, 0.7f,
                    (struct plot){middle - 2, top, 4, bottom - top});
    scene_view_fill(snapshot, theme->playhead, 1, (struct plot){middle - 1, top, 2, bottom - top});
    for (int half = PLAYHEAD_CAP_PX, y = top; half > 1; half--, y++)
        scene_view_fill(snapshot, theme->playhead, 1, (struct plot){middle - half, y, 2 * half, 1});
}
