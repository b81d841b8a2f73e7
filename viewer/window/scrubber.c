#include "viewer/window/scrubber.h"

#include "viewer/chart/rows.h"

#include <math.h>

enum {
    LEAST_WIDTH_PX = 120,
    HEIGHT_PX = 36,
    MARGIN_PX = 3,
    LEAST_VIEW_PX = 6,
};

struct _RanktapeScrubber {
    RanktapeSceneView parent;
    struct palette *palette;
    cairo_surface_t *image;
};

G_DEFINE_TYPE(RanktapeScrubber, scrubber, SCENE_VIEW_TYPE)

static struct plot scrubber_plot(void *widget)
{
    return (struct plot){0, 0, gtk_widget_get_width(widget), gtk_widget_get_height(widget)};
}

static struct scene_request scrubber_request(RanktapeSceneView *view)
{
    return (struct scene_request){
        .viewport = viewport_whole(scene_view_tape(view)->selection),
        .columns = scrubber_plot(view).width * gtk_widget_get_scale_factor(GTK_WIDGET(view)),
        .band_room = 1,
    };
}

static cairo_surface_t *scrubber_paint(RanktapeSceneView *view, const struct scene *scene,
                                       const struct theme *theme)
{
    RanktapeScrubber *self = RANKTAPE_SCRUBBER(view);
    struct plot plot = scrubber_plot(view);
    painter_fit_image(&self->image, plot.width, plot.height,
                      gtk_widget_get_scale_factor(GTK_WIDGET(view)));
    struct painter painter = {cairo_create(self->image), theme, self->palette, scene, NULL, plot};
    struct kind_set painted = {0};
    colour_fill(painter.cr, theme->background, 0, 0, plot.width, plot.height);
    rows_paint(&painter, &painted);
    cairo_destroy(painter.cr);
    return self->image;
}

static void scrubber_overlay(RanktapeSceneView *view, GtkSnapshot *snapshot,
                             const struct theme *theme)
{
    const RanktapeTape *tape = scene_view_tape(view);
    const struct range *in_view = &tape->viewport.time_ns;
    struct range whole = range_whole(in_view);
    struct plot plot = scrubber_plot(view);

    struct plot lit = plot;
    lit.width = MAX(LEAST_VIEW_PX, (int)lround(in_view->length / whole.length * plot.width));
    lit.x =
        (int)lround(plot_x_of_time(&plot, &whole, range_value_at(in_view, 0.5)) - lit.width / 2.0);
    lit.x = CLAMP(lit.x, 0, plot.width - lit.width);
    int right = lit.x + lit.width;
    scene_view_fill(snapshot, theme->background, 0.45f, (struct plot){0, 0, lit.x, plot.height});
    scene_view_fill(snapshot, theme->background, 0.45f,
                    (struct plot){right, 0, plot.width - right, plot.height});
    scene_view_playhead(snapshot, theme, plot_x_of_time(&plot, &whole, tape->playhead_ns), 0,
                        plot.height);
    if (lit.width < plot.width)
        scene_view_outline(snapshot, theme->text, lit);
}

/* The view moves with every pixel of the drag, rather than in jumps when the playhead leaves it. */
static void on_drag(GtkGesture *drag, G_GNUC_UNUSED GdkEventSequence *sequence, void *scrubber)
{
    double x, y;
    if (!gtk_gesture_get_point(drag, gtk_gesture_get_last_updated_sequence(drag), &x, &y))
        return;
    RanktapeTape *tape = scene_view_tape(scrubber);
    struct range *in_view = &tape->viewport.time_ns;
    struct range whole = range_whole(in_view);
    struct plot plot = scrubber_plot(scrubber);
    double time_ns = range_value_at(&whole, plot_across(&plot, x));
    range_move_to(in_view, time_ns - in_view->length / 2);
    tape_seek(tape, time_ns);
}

static void scrubber_finalize(GObject *object)
{
    RanktapeScrubber *self = RANKTAPE_SCRUBBER(object);
    cairo_surface_destroy(self->image);
    g_free(self->palette);
    G_OBJECT_CLASS(scrubber_parent_class)->finalize(object);
}

static void scrubber_class_init(RanktapeScrubberClass *class)
{
    G_OBJECT_CLASS(class)->finalize = scrubber_finalize;
    class->parent_class.request = scrubber_request;
    class->parent_class.paint = scrubber_paint;
    class->parent_class.overlay = scrubber_overlay;
}

static void scrubber_init(RanktapeScrubber *self)
{
    GtkWidget *widget = GTK_WIDGET(self);
    gtk_widget_set_size_request(widget, LEAST_WIDTH_PX, HEIGHT_PX);
    gtk_widget_set_margin_top(widget, MARGIN_PX);
    gtk_widget_set_margin_bottom(widget, MARGIN_PX);
    gtk_widget_set_cursor_from_name(widget, "col-resize");
    GtkGesture *drag = gtk_gesture_drag_new();
    g_signal_connect(drag, "begin", G_CALLBACK(on_drag), self);
    g_signal_connect(drag, "update", G_CALLBACK(on_drag), self);
    gtk_widget_add_controller(widget, GTK_EVENT_CONTROLLER(drag));
}

GtkWidget *scrubber_new(RanktapeTape *tape)
{
    RanktapeScrubber *self = scene_view_new(scrubber_get_type(), tape, "The whole run");
    self->palette = palette_new(tape->timeline);
    return GTK_WIDGET(self);
}
