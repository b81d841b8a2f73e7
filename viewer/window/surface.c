#include "viewer/window/surface.h"

#include "viewer/link/own_work.h"

#include <math.h>

enum {
    PLAYHEAD_CAP_PX = 6,
    TAG_PX = 20,
    TAG_PADDING_PX = 8,
    PROGRESS_PX = 3,
};

enum {
    HORIZONTAL_ADJUSTMENT = 1,
    VERTICAL_ADJUSTMENT,
    HORIZONTAL_POLICY,
    VERTICAL_POLICY,
};

G_DEFINE_TYPE_WITH_CODE(RanktapeSurface, surface, GTK_TYPE_WIDGET,
                        G_IMPLEMENT_INTERFACE(GTK_TYPE_SCROLLABLE, NULL))

static void surface_snapshot(GtkWidget *widget, GtkSnapshot *snapshot)
{
    COUNT_AS_OWN_WORK;
    RanktapeSurface *self = RANKTAPE_SURFACE(widget);
    self->owner->draw(self->data, snapshot);
}

static void surface_unmap(GtkWidget *widget)
{
    RanktapeSurface *self = RANKTAPE_SURFACE(widget);
    if (self->owner->hide)
        self->owner->hide(self->data);
    GTK_WIDGET_CLASS(surface_parent_class)->unmap(widget);
}

static void surface_size_allocate(GtkWidget *widget, int width, int height,
                                  G_GNUC_UNUSED int baseline)
{
    RanktapeSurface *self = RANKTAPE_SURFACE(widget);
    for (int axis = 0; axis < 2 && self->adjustments[axis]; axis++) {
        int size_px = axis ? height : width;
        gtk_adjustment_configure(
            self->adjustments[axis], gtk_adjustment_get_value(self->adjustments[axis]), 0,
            MAX(self->content_px[axis], size_px), FIGURE_LINE_PX, 0.9 * size_px, size_px);
    }
}

static gboolean resize(void *surface)
{
    RANKTAPE_SURFACE(surface)->resizing = 0;
    gtk_widget_queue_resize(surface);
    return G_SOURCE_REMOVE;
}

/* It is learnt while drawing, when nothing may be laid out. */
void surface_set_content(GtkWidget *surface, int width_px, int height_px)
{
    RanktapeSurface *self = RANKTAPE_SURFACE(surface);
    bool is_new = MAX(width_px, gtk_widget_get_width(surface)) !=
                      MAX(self->content_px[0], gtk_widget_get_width(surface)) ||
                  MAX(height_px, gtk_widget_get_height(surface)) !=
                      MAX(self->content_px[1], gtk_widget_get_height(surface));
    self->content_px[0] = width_px;
    self->content_px[1] = height_px;
    if (is_new && !self->resizing)
        self->resizing = g_idle_add_full(G_PRIORITY_DEFAULT, resize, surface, NULL);
}

static void surface_set_property(GObject *object, guint id, const GValue *value,
                                 G_GNUC_UNUSED GParamSpec *property)
{
    GtkAdjustment *adjustment = id <= VERTICAL_ADJUSTMENT ? g_value_get_object(value) : NULL;
    if (adjustment &&
        g_set_object(&RANKTAPE_SURFACE(object)->adjustments[id - HORIZONTAL_ADJUSTMENT],
                     adjustment))
        g_signal_connect_object(adjustment, "value-changed", G_CALLBACK(gtk_widget_queue_draw),
                                object, G_CONNECT_SWAPPED);
}

static void surface_get_property(GObject *object, guint id, GValue *value,
                                 G_GNUC_UNUSED GParamSpec *property)
{
    if (id <= VERTICAL_ADJUSTMENT)
        g_value_set_object(value,
                           RANKTAPE_SURFACE(object)->adjustments[id - HORIZONTAL_ADJUSTMENT]);
}

static void surface_finalize(GObject *object)
{
    RanktapeSurface *self = RANKTAPE_SURFACE(object);
    if (self->owner->release)
        self->owner->release(self->data);
    g_clear_handle_id(&self->resizing, g_source_remove);
    g_clear_object(&self->adjustments[0]);
    g_clear_object(&self->adjustments[1]);
    g_object_unref(self->desk);
    G_OBJECT_CLASS(surface_parent_class)->finalize(object);
}

static void surface_class_init(RanktapeSurfaceClass *class)
{
    static const char *const properties[] = {"hadjustment", "vadjustment", "hscroll-policy",
                                             "vscroll-policy"};
    G_OBJECT_CLASS(class)->finalize = surface_finalize;
    G_OBJECT_CLASS(class)->set_property = surface_set_property;
    G_OBJECT_CLASS(class)->get_property = surface_get_property;
    GTK_WIDGET_CLASS(class)->snapshot = surface_snapshot;
    GTK_WIDGET_CLASS(class)->unmap = surface_unmap;
    GTK_WIDGET_CLASS(class)->size_allocate = surface_size_allocate;
    gtk_widget_class_set_accessible_role(GTK_WIDGET_CLASS(class), GTK_ACCESSIBLE_ROLE_IMG);
    for (guint at = 0; at < G_N_ELEMENTS(properties); at++)
        g_object_class_override_property(G_OBJECT_CLASS(class), HORIZONTAL_ADJUSTMENT + at,
                                         properties[at]);
}

static void surface_init(RanktapeSurface *self)
{
    g_object_set(self, "hexpand", TRUE, "vexpand", TRUE, "overflow", GTK_OVERFLOW_HIDDEN, NULL);
    g_signal_connect_object(adw_style_manager_get_default(), "notify::dark",
                            G_CALLBACK(gtk_widget_queue_draw), self, G_CONNECT_SWAPPED);
}

GtkWidget *surface_new(RanktapeDesk *desk, const char *name, const struct surface_owner *owner,
                       void *data)
{
    RanktapeSurface *self = g_object_new(SURFACE_TYPE, NULL);
    self->desk = g_object_ref(desk);
    self->owner = owner;
    self->data = data;
    g_signal_connect_object(desk, "changed", G_CALLBACK(gtk_widget_queue_draw), self,
                            G_CONNECT_SWAPPED);
    gtk_accessible_update_property(GTK_ACCESSIBLE(self), GTK_ACCESSIBLE_PROPERTY_LABEL, name, -1);
    return GTK_WIDGET(self);
}

void surface_listen(GtkWidget *surface, void *controller, const char *signal, GCallback handler,
                    void *data)
{
    g_signal_connect_swapped(controller, signal, handler, data);
    if (!gtk_event_controller_get_widget(controller))
        gtk_widget_add_controller(surface, controller);
}

void surface_fill(GtkSnapshot *snapshot, uint32_t colour, float alpha, struct plot area)
{
    struct channels fill = colour_channels(colour);
    if (area.width > 0 && area.height > 0)
        gtk_snapshot_append_color(snapshot, &(GdkRGBA){fill.red, fill.green, fill.blue, alpha},
                                  &GRAPHENE_RECT_INIT(area.x, area.y, area.width, area.height));
}

void surface_outline(GtkSnapshot *snapshot, uint32_t colour, struct plot area)
{
    const struct plot sides[] = {
        {area.x, area.y, area.width, 1},
        {area.x, area.y + area.height - 1, area.width, 1},
        {area.x, area.y, 1, area.height},
        {area.x + area.width - 1, area.y, 1, area.height},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(sides); i++)
        surface_fill(snapshot, colour, 1, sides[i]);
}

void surface_playhead(GtkSnapshot *snapshot, double x, int top, int bottom)
{
    /* The halo keeps the line apart from calls of a like colour. */
    const struct theme *theme = current_theme();
    int middle = (int)lround(x);
    surface_fill(snapshot, theme->background, 0.7f,
                 (struct plot){middle - 2, top, 4, bottom - top});
    surface_fill(snapshot, theme->playhead, 1, (struct plot){middle - 1, top, 2, bottom - top});
    for (int half = PLAYHEAD_CAP_PX, y = top; half > 1; half--, y++)
        surface_fill(snapshot, theme->playhead, 1, (struct plot){middle - half, y, 2 * half, 1});
}

void surface_tag(GtkSnapshot *snapshot, const char *text, uint32_t colour, double x, int top,
                 int width_px)
{
    int own_px =
        MIN(text_width_px(text_shared(), TEXT_NORMAL, text) + 2 * TAG_PADDING_PX, width_px);
    double left = round(CLAMP(x - own_px / 2.0, 0, width_px - own_px));
    cairo_t *cr =
        gtk_snapshot_append_cairo(snapshot, &GRAPHENE_RECT_INIT(left, top, own_px, TAG_PX));
    colour_round(cr, colour, left, top, own_px, TAG_PX, 6);
    text_draw(text_shared(), cr, text,
              (struct text_placing){left + TAG_PADDING_PX, top + TAG_PX / 2.0, 0,
                                    own_px - 2 * TAG_PADDING_PX,
                                    .colour = colour_readable_on(colour)});
    cairo_destroy(cr);
}

void surface_status(GtkWidget *surface, GtkSnapshot *snapshot, const struct asker *asker)
{
    const struct theme *theme = current_theme();
    int width_px = gtk_widget_get_width(surface), height_px = gtk_widget_get_height(surface);
    if (asker->is_slow && asker->session->state == SESSION_OPEN) {
        g_autofree char *words =
            g_strdup_printf(asker->stage ? "%s… %.0f%%" : "%s…",
                            asker->stage ? asker->stage : "working", 100 * asker->fraction);
        *words = g_ascii_toupper(*words);
        surface_fill(
            snapshot, theme->accent, 1,
            (struct plot){0, 0, (int)(width_px * CLAMP(asker->fraction, 0, 1)), PROGRESS_PX});
        surface_tag(snapshot, words, theme->accent, width_px / 2.0, (height_px - TAG_PX) / 2,
                    width_px);
    } else if (asker->failure) {
        struct text_placing placing = {FIGURE_MARGIN_PX, FIGURE_MARGIN_PX + TEXT_HEIGHT_PX / 2.0, 0,
                                       width_px - 2 * FIGURE_MARGIN_PX,
                                       .colour = theme->notice_text};
        g_autofree char *failure = words_of_sentence(asker->failure);
        cairo_t *cr =
            gtk_snapshot_append_cairo(snapshot, &GRAPHENE_RECT_INIT(0, 0, width_px, height_px));
        colour_fill(cr, theme->background, 0, 0, width_px, height_px);
        colour_fill(cr, theme->notice_background, 0, 0, width_px,
                    text_draw_wrapped(text_shared(), NULL, failure, placing) +
                        2 * FIGURE_MARGIN_PX);
        text_draw_wrapped(text_shared(), cr, failure, placing);
        cairo_destroy(cr);
    }
}
