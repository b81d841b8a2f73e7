#include "viewer/window/transport.h"

#include "analysis/units.h"
#include "viewer/window/actions.h"
#include "viewer/window/scrubber.h"

#include <math.h>

enum {
    SPACING_PX = 4,
    TIME_CHARS = 14,
    SPEED_CHARS = 9,
    TIME_STEPS_PER_VIEW = 1000,
};

/* After a stall the tape goes on from where it was, rather than leaping. */
static const double longest_frame_seconds = 0.25;

struct transport {
    RanktapeTape *tape;
    GtkWidget *bar;
    GtkWidget *play;
    GtkWidget *time;
    GtkWidget *speed;
    guint tick_id;
    int64_t last_frame_us;
};

static gboolean on_tick(G_GNUC_UNUSED GtkWidget *bar, GdkFrameClock *clock, void *data)
{
    struct transport *transport = data;
    int64_t frame_us = gdk_frame_clock_get_frame_time(clock);
    double seconds = (double)(frame_us - transport->last_frame_us) / G_USEC_PER_SEC;
    transport->last_frame_us = frame_us;
    tape_advance(transport->tape, CLAMP(seconds, 0, longest_frame_seconds));
    return G_SOURCE_CONTINUE;
}

static void set_playing(struct transport *transport, bool is_playing)
{
    if (is_playing == (transport->tick_id != 0))
        return;
    gtk_button_set_icon_name(GTK_BUTTON(transport->play), is_playing
                                                              ? "media-playback-pause-symbolic"
                                                              : "media-playback-start-symbolic");
    if (is_playing) {
        transport->last_frame_us = g_get_monotonic_time();
        transport->tick_id = gtk_widget_add_tick_callback(transport->bar, on_tick, transport, NULL);
    } else {
        gtk_widget_remove_tick_callback(transport->bar, transport->tick_id);
        transport->tick_id = 0;
    }
}

static void on_tape_changed(GObject *bar)
{
    struct transport *transport = g_object_get_data(bar, "transport");
    const RanktapeTape *tape = transport->tape;
    set_playing(transport, tape->direction != PAUSED);

    const struct range *view = &tape->viewport.time_ns;
    g_autofree char *time = units_format_time(
        llround(tape->playhead_ns), (int64_t)ceil(view->length / TIME_STEPS_PER_VIEW),
        (int64_t)fmax(range_value_at(view, 1), tape->playhead_ns));
    gtk_inscription_set_text(GTK_INSCRIPTION(transport->time), time);

    g_autofree char *per_second = units_format_duration(llround(tape_speed_ns_per_second(tape)));
    g_autofree char *speed = g_strconcat(per_second, "/s", NULL);
    gtk_inscription_set_text(GTK_INSCRIPTION(transport->speed), speed);
}

/* Unlike a label, an inscription changes its text without laying the window out again. */
static GtkWidget *new_readout(unsigned width_chars, const char *tooltip)
{
    GtkWidget *readout = g_object_new(
        GTK_TYPE_INSCRIPTION, "min-chars", width_chars, "xalign", 0.5, "valign", GTK_ALIGN_CENTER,
        "text-overflow", GTK_INSCRIPTION_OVERFLOW_ELLIPSIZE_END, "tooltip-text", tooltip, NULL);
    gtk_widget_add_css_class(readout, "numeric");
    return readout;
}

/* Icon themes have no arrow for playing backwards, so it is the forward one in a mirror. */
static GtkWidget *new_reverse_button(void)
{
    GtkWidget *button = actions_button("reverse");
    g_autoptr(GtkCssProvider) mirror = gtk_css_provider_new();
    gtk_css_provider_load_from_data(mirror, "image { -gtk-icon-transform: scaleX(-1); }", -1);
    gtk_style_context_add_provider(
        gtk_widget_get_style_context(gtk_button_get_child(GTK_BUTTON(button))),
        GTK_STYLE_PROVIDER(mirror), GTK_STYLE_PROVIDER_PRIORITY_APPLICATION);
    return button;
}

GtkWidget *transport_new(RanktapeTape *tape)
{
    struct transport *transport = g_new(struct transport, 1);
    *transport = (struct transport){
        .tape = tape,
        .bar = gtk_box_new(GTK_ORIENTATION_HORIZONTAL, SPACING_PX),
        .play = actions_button("play"),
        .time = new_readout(TIME_CHARS, "The playhead's time"),
        .speed = new_readout(SPEED_CHARS, "How much of the run plays in a second"),
    };
    gtk_widget_add_css_class(transport->bar, "toolbar");
    gtk_button_set_has_frame(GTK_BUTTON(transport->play), TRUE);
    gtk_widget_add_css_class(transport->play, "suggested-action");
    gtk_widget_add_css_class(transport->play, "circular");
    gtk_widget_add_css_class(transport->time, "heading");

    GtkWidget *parts[] = {
        actions_button("step-back"), new_reverse_button(), transport->play,
        actions_button("step"),      transport->time,      scrubber_new(tape),
        actions_button("slower"),    transport->speed,     actions_button("faster"),
    };
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        gtk_box_append(GTK_BOX(transport->bar), parts[i]);

    g_object_set_data_full(G_OBJECT(transport->bar), "transport", transport, g_free);
    g_signal_connect_object(tape, "changed", G_CALLBACK(on_tape_changed), transport->bar,
                            G_CONNECT_SWAPPED);
    on_tape_changed(G_OBJECT(transport->bar));
    return transport->bar;
}
