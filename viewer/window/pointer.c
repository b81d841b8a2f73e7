#include "viewer/window/pointer.h"

#include <math.h>

enum {
    CLICK_SLACK_PX = 4,
    TOUCHPAD_PX_PER_NOTCH = 24,
};

static const double zoom_per_notch = 1.4;
static const double pan_per_notch = 0.1;

static void on_motion(struct pointer *pointer, double x, double y)
{
    pointer->is_inside = true;
    pointer->x = x;
    pointer->y = y;
    gtk_widget_queue_draw(pointer->widget);
}

static void on_leave(struct pointer *pointer)
{
    pointer->is_inside = false;
    gtk_widget_queue_draw(pointer->widget);
}

static gboolean on_scroll(GtkEventControllerScroll *scroll, double right, double down,
                          struct pointer *pointer)
{
    if (gtk_event_controller_scroll_get_unit(scroll) == GDK_SCROLL_UNIT_SURFACE) {
        right /= TOUCHPAD_PX_PER_NOTCH;
        down /= TOUCHPAD_PX_PER_NOTCH;
    }
    GdkModifierType keys =
        gtk_event_controller_get_current_event_state(GTK_EVENT_CONTROLLER(scroll));
    const struct plot *plot = pointer->plot;
    struct viewport *viewport = &pointer->tape->viewport;
    double factor = pow(zoom_per_notch, -down);
    if (keys & GDK_SHIFT_MASK)
        range_pan(&viewport->places, (down + right) * pan_per_notch);
    else if (fabs(right) > fabs(down))
        range_pan(&viewport->time_ns, right * pan_per_notch);
    else if (keys & GDK_CONTROL_MASK || pointer->x < plot->x)
        range_zoom(&viewport->places, factor, CLAMP(plot_down(plot, pointer->y), 0, 1));
    else
        range_zoom(&viewport->time_ns, factor, MIN(plot_across(plot, pointer->x), 1));
    tape_changed(pointer->tape);
    return TRUE;
}

static void seek_to(struct pointer *pointer, GtkGestureDrag *gesture, double dragged_x)
{
    double start_x;
    gtk_gesture_drag_get_start_point(gesture, &start_x, NULL);
    double across = CLAMP(plot_across(pointer->plot, start_x + dragged_x), 0, 1);
    tape_seek(pointer->tape, range_value_at(&pointer->tape->viewport.time_ns, across));
}

static void on_drag_begin(struct pointer *pointer, G_GNUC_UNUSED double x, double y)
{
    pointer->drag = y < pointer->plot->y ? DRAG_PLAYHEAD : DRAG_UNDECIDED;
    pointer->dragged_x = pointer->dragged_y = 0;
}

static void on_drag_update(GtkGestureDrag *gesture, double dragged_x, double dragged_y,
                           struct pointer *pointer)
{
    if (pointer->drag == DRAG_UNDECIDED && hypot(dragged_x, dragged_y) > CLICK_SLACK_PX) {
        pointer->drag = DRAG_VIEW;
        gtk_widget_set_cursor_from_name(pointer->widget, "grabbing");
    }
    if (pointer->drag == DRAG_PLAYHEAD)
        seek_to(pointer, gesture, dragged_x);
    if (pointer->drag != DRAG_VIEW)
        return;

    struct viewport *viewport = &pointer->tape->viewport;
    range_pan(&viewport->time_ns, (pointer->dragged_x - dragged_x) / pointer->plot->width);
    range_pan(&viewport->places, (pointer->dragged_y - dragged_y) / pointer->plot->height);
    pointer->dragged_x = dragged_x;
    pointer->dragged_y = dragged_y;

    /* A playing tape would pull the view back. */
    tape_play(pointer->tape, PAUSED);
}

static void on_drag_end(GtkGestureDrag *gesture, double dragged_x, G_GNUC_UNUSED double dragged_y,
                        struct pointer *pointer)
{
    if (pointer->drag != DRAG_VIEW)
        seek_to(pointer, gesture, dragged_x);
    pointer->drag = DRAG_NONE;
    gtk_widget_set_cursor(pointer->widget, NULL);
    gtk_widget_queue_draw(pointer->widget);
}

void pointer_attach(struct pointer *pointer)
{
    GtkEventController *motion = gtk_event_controller_motion_new();
    g_signal_connect_swapped(motion, "enter", G_CALLBACK(on_motion), pointer);
    g_signal_connect_swapped(motion, "motion", G_CALLBACK(on_motion), pointer);
    g_signal_connect_swapped(motion, "leave", G_CALLBACK(on_leave), pointer);
    gtk_widget_add_controller(pointer->widget, motion);

    GtkEventController *scroll =
        gtk_event_controller_scroll_new(GTK_EVENT_CONTROLLER_SCROLL_BOTH_AXES);
    g_signal_connect(scroll, "scroll", G_CALLBACK(on_scroll), pointer);
    gtk_widget_add_controller(pointer->widget, scroll);

    GtkGesture *drag = gtk_gesture_drag_new();
    g_signal_connect_swapped(drag, "drag-begin", G_CALLBACK(on_drag_begin), pointer);
    g_signal_connect(drag, "drag-update", G_CALLBACK(on_drag_update), pointer);
    g_signal_connect(drag, "drag-end", G_CALLBACK(on_drag_end), pointer);
    gtk_widget_add_controller(pointer->widget, GTK_EVENT_CONTROLLER(drag));
}
