/* The mouse on a timeline. */
#include "viewer/window/chart_view.h"

#include <math.h>

enum {
    CLICK_SLACK_PX = 4,
    TOUCHPAD_PX_PER_NOTCH = 24,
    LEAST_BOX_PX = 12, /* a lower box keeps all rows */
};

static const double zoom_per_notch = 1.4;
static const double pan_per_notch = 0.1;

static struct plot plot_of(const struct chart_view *view)
{
    return chart_plot(&view->live.chart, &view->live.scene);
}

static double time_at(const struct chart_view *view, double x)
{
    struct plot plot = plot_of(view);
    return range_value_at(&view->live.chart.time_ns, CLAMP(plot_across(&plot, x), 0, 1));
}

static void on_motion(struct chart_view *view, double x, double y)
{
    if (view->drag != DRAG_NONE)
        return;
    view->has_pointer = true;
    view->x = x;
    view->y = y;
    gtk_widget_queue_draw(view->surface);
}

static void on_leave(struct chart_view *view)
{
    view->has_pointer = false;
    gtk_widget_queue_draw(view->surface);
}

static gboolean on_scroll(struct chart_view *view, double right, double down,
                          GtkEventControllerScroll *scroll)
{
    if (gtk_event_controller_scroll_get_unit(scroll) == GDK_SCROLL_UNIT_SURFACE) {
        right /= TOUCHPAD_PX_PER_NOTCH;
        down /= TOUCHPAD_PX_PER_NOTCH;
    }
    GdkModifierType keys =
        gtk_event_controller_get_current_event_state(GTK_EVENT_CONTROLLER(scroll));
    struct plot plot = plot_of(view);
    struct tape *tape = desk_tape_of(view->desk, &view->pane);
    double factor = pow(zoom_per_notch, -down);
    if (keys & GDK_SHIFT_MASK)
        range_pan(&view->pane.places, (down + right) * pan_per_notch);
    else if (fabs(right) > fabs(down))
        range_pan(&tape->view, right * pan_per_notch);
    else if (keys & GDK_CONTROL_MASK || view->x < plot.x)
        range_zoom(&view->pane.places, factor, CLAMP(plot_down(&plot, view->y), 0, 1));
    else
        tape_zoom(tape, factor, MIN(plot_across(&plot, view->x), 1));
    desk_changed(view->desk);
    return TRUE;
}

static void on_drag_begin(struct chart_view *view, double x, double y, GtkGesture *gesture)
{
    GdkModifierType keys =
        gtk_event_controller_get_current_event_state(GTK_EVENT_CONTROLLER(gesture));
    guint button = gtk_gesture_single_get_current_button(GTK_GESTURE_SINGLE(gesture));
    view->start_x = view->x = x;
    view->start_y = view->y = y;
    view->drag = keys & GDK_CONTROL_MASK || button == GDK_BUTTON_MIDDLE ? DRAG_RULER
                 : keys & GDK_SHIFT_MASK || button == GDK_BUTTON_SECONDARY || view->is_whole
                     ? DRAG_BOX
                 : y < plot_of(view).y ? DRAG_PLAYHEAD
                                       : DRAG_UNDECIDED;
    gtk_widget_grab_focus(view->surface);
}

static void on_drag_update(struct chart_view *view, double dragged_x, double dragged_y)
{
    struct tape *tape = desk_tape_of(view->desk, &view->pane);
    struct plot plot = plot_of(view);
    double x = view->start_x + dragged_x, y = view->start_y + dragged_y;
    if (view->drag == DRAG_UNDECIDED && hypot(dragged_x, dragged_y) <= CLICK_SLACK_PX)
        return;
    if (view->drag == DRAG_UNDECIDED || view->drag == DRAG_VIEW) {
        view->drag = DRAG_VIEW;
        gtk_widget_set_cursor_from_name(view->surface, "grabbing");
        range_pan(&tape->view, (view->x - x) / plot.width);
        range_pan(&view->pane.places, (view->y - y) / plot.height);
        /* A playing tape would pull the view back. */
        tape_play(tape, PAUSED);
    } else if (view->drag == DRAG_PLAYHEAD) {
        tape_seek(tape, time_at(view, x));
    } else if (view->drag == DRAG_RULER) {
        tape->marks_ns[0] = time_at(view, view->start_x);
        tape->marks_ns[1] = time_at(view, x);
    }
    view->x = x;
    view->y = y;
    desk_changed(view->desk);
}

static void zoom_to_box(struct chart_view *view)
{
    const struct bands *bands = &view->live.scene.bands;
    struct plot plot = plot_of(view);
    double top = plot_down(&plot, fmin(view->y, view->start_y)),
           bottom = plot_down(&plot, fmax(view->y, view->start_y));
    double places = (double)bands->count * bands->places_each;
    if (fabs(view->y - view->start_y) >= LEAST_BOX_PX && !view->is_whole)
        range_show(&view->pane.places, bands->first_place + floor(fmax(top, 0) * places),
                   bands->first_place + ceil(fmin(bottom, 1) * places));
    tape_show(desk_tape_of(view->desk, &view->pane), time_at(view, fmin(view->x, view->start_x)),
              time_at(view, fmax(view->x, view->start_x)));
}

static void click(struct chart_view *view)
{
    struct plot plot = plot_of(view);
    tape_seek(desk_tape_of(view->desk, &view->pane), time_at(view, view->start_x));
    if (!view->live.scene.bands.count || !plot_holds(&plot, view->start_x, view->start_y) ||
        view->pane.session != view->desk->session)
        return;
    struct question question =
        chart_question_at(&view->live.chart, &view->live.scene, view->start_x, view->start_y);
    desk_choose(view->desk, &question);
    desk_reveal(view->desk, question.look.colouring == BY_LOOP ? REVEAL_LOOP : REVEAL_EVENT);
}

static void on_drag_end(struct chart_view *view)
{
    bool has_moved = fabs(view->x - view->start_x) > CLICK_SLACK_PX;
    enum drag drag = view->drag;
    view->drag = DRAG_NONE;
    gtk_widget_set_cursor(view->surface, NULL);
    if (drag == DRAG_BOX && has_moved)
        zoom_to_box(view);
    else if (drag == DRAG_BOX || drag == DRAG_UNDECIDED || (drag == DRAG_PLAYHEAD && !has_moved))
        click(view);
    if (view->is_whole && drag == DRAG_BOX)
        desk_reveal(view->desk, REVEAL_TIMELINE);
    desk_changed(view->desk);
}

void pointer_attach(struct chart_view *view)
{
    GtkEventController *motion = gtk_event_controller_motion_new();
    surface_listen(view->surface, motion, "enter", G_CALLBACK(on_motion), view);
    surface_listen(view->surface, motion, "motion", G_CALLBACK(on_motion), view);
    surface_listen(view->surface, motion, "leave", G_CALLBACK(on_leave), view);
    if (!view->is_whole)
        surface_listen(view->surface,
                       gtk_event_controller_scroll_new(GTK_EVENT_CONTROLLER_SCROLL_BOTH_AXES),
                       "scroll", G_CALLBACK(on_scroll), view);
    GtkGesture *drag = g_object_new(GTK_TYPE_GESTURE_DRAG, "button", 0, NULL);
    surface_listen(view->surface, drag, "drag-begin", G_CALLBACK(on_drag_begin), view);
    surface_listen(view->surface, drag, "drag-update", G_CALLBACK(on_drag_update), view);
    surface_listen(view->surface, drag, "drag-end", G_CALLBACK(on_drag_end), view);
}
