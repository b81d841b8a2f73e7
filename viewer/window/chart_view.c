#include "viewer/window/chart_view.h"

#include "viewer/window/hover.h"
#include "viewer/window/pointer.h"

enum {
    PLAYHEAD_RISE_PX = 7
};

struct _RanktapeChartView {
    RanktapeSceneView parent;
    struct chart *chart;
    struct pointer pointer;
};

G_DEFINE_TYPE(RanktapeChartView, chart_view, SCENE_VIEW_TYPE)

static struct scene_request chart_view_request(RanktapeSceneView *view)
{
    const RanktapeTape *tape = scene_view_tape(view);
    struct chart *chart = RANKTAPE_CHART_VIEW(view)->chart;
    chart->width_px = gtk_widget_get_width(GTK_WIDGET(view));
    chart->height_px = gtk_widget_get_height(GTK_WIDGET(view));
    chart->scale = gtk_widget_get_scale_factor(GTK_WIDGET(view));
    chart->shows_messages = tape->shows_messages;
    chart->shows_loops = tape->shows_loops;
    return chart_request(chart, &tape->viewport);
}

static cairo_surface_t *chart_view_paint(RanktapeSceneView *view, const struct scene *scene,
                                         const struct theme *theme)
{
    struct chart *chart = RANKTAPE_CHART_VIEW(view)->chart;
    chart->theme = theme;
    chart_paint(chart, scene);
    return chart->image;
}

static void chart_view_overlay(RanktapeSceneView *view, GtkSnapshot *snapshot,
                               const struct theme *theme)
{
    const RanktapeChartView *self = RANKTAPE_CHART_VIEW(view);
    const RanktapeTape *tape = scene_view_tape(view);
    const struct plot *plot = &self->chart->plot;
    if (range_holds(&tape->viewport.time_ns, tape->playhead_ns))
        scene_view_playhead(snapshot, theme,
                            plot_x_of_time(plot, &tape->viewport.time_ns, tape->playhead_ns),
                            plot->y - PLAYHEAD_RISE_PX, plot->y + plot->height);

    const struct pointer *pointer = &self->pointer;
    if (pointer->is_inside && pointer->drag == DRAG_NONE && tape->direction == PAUSED)
        hover_snapshot(snapshot, self->chart, scene_view_scene(view), pointer->x, pointer->y);
}

/* The warning has room for one problem; its tooltip lists more. */
static gboolean chart_view_query_tooltip(GtkWidget *widget, G_GNUC_UNUSED int x, int y,
                                         G_GNUC_UNUSED gboolean by_keyboard, GtkTooltip *tooltip)
{
    const struct chart *chart = RANKTAPE_CHART_VIEW(widget)->chart;
    if (!chart->warning || y >= CHART_HEADLINE_PX)
        return FALSE;
    gtk_tooltip_set_text(tooltip, chart->warning);
    return TRUE;
}

static void chart_view_finalize(GObject *object)
{
    chart_free(RANKTAPE_CHART_VIEW(object)->chart);
    G_OBJECT_CLASS(chart_view_parent_class)->finalize(object);
}

static void chart_view_class_init(RanktapeChartViewClass *class)
{
    G_OBJECT_CLASS(class)->finalize = chart_view_finalize;
    GTK_WIDGET_CLASS(class)->query_tooltip = chart_view_query_tooltip;
    class->parent_class.request = chart_view_request;
    class->parent_class.paint = chart_view_paint;
    class->parent_class.overlay = chart_view_overlay;
}

static void chart_view_init(RanktapeChartView *self)
{
    GtkWidget *widget = GTK_WIDGET(self);
    gtk_widget_set_size_request(widget, CHART_LEAST_WIDTH_PX, CHART_LEAST_HEIGHT_PX);
    gtk_widget_set_hexpand(widget, TRUE);
    gtk_widget_set_vexpand(widget, TRUE);
    gtk_widget_set_has_tooltip(widget, TRUE);
    gtk_widget_set_focusable(widget, TRUE);
}

GtkWidget *chart_view_new(RanktapeTape *tape)
{
    RanktapeChartView *self = scene_view_new(chart_view_get_type(), tape, "Timeline");
    self->chart = chart_new(tape->timeline, tape->selection);
    self->pointer = (struct pointer){GTK_WIDGET(self), tape, &self->chart->plot};
    pointer_attach(&self->pointer);
    return GTK_WIDGET(self);
}
