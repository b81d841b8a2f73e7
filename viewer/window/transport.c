#include "viewer/window/transport.h"

#include "analysis/units.h"
#include "viewer/desk/saved.h"
#include "viewer/window/shell.h"

#include <math.h>

enum {
    TIME_CHARS = 12,
    SPEED_CHARS = 9,
    TIME_STEPS_PER_VIEW = 1000,
    MOST_LIST_PX = 320,
};

struct transport {
    RanktapeDesk *desk;
    GtkWidget *bar;
    GtkWidget *play;
    GtkWidget *hurry;
    GtkWidget *loop;
    GtkWidget *time;
    GtkWidget *speed;
    guint tick_id;
};

static gboolean on_tick(G_GNUC_UNUSED GtkWidget *bar, GdkFrameClock *clock, void *data)
{
    RanktapeDesk *desk = data;
    tape_tick(&desk->tape, gdk_frame_clock_get_frame_time(clock));
    tape_tick(desk_tape(desk), gdk_frame_clock_get_frame_time(clock));
    desk_changed(desk);
    return G_SOURCE_CONTINUE;
}

static void refresh(GObject *bar)
{
    struct transport *own = g_object_get_data(bar, "transport");
    const struct tape *tape = desk_tape(own->desk);
    bool needs_ticks = tape->direction != PAUSED || own->desk->tape.direction != PAUSED;
    if (needs_ticks && !own->tick_id)
        own->tick_id = gtk_widget_add_tick_callback(own->bar, on_tick, own->desk, NULL);
    if (!needs_ticks && own->tick_id)
        gtk_widget_remove_tick_callback(own->bar, own->tick_id);
    own->tick_id *= needs_ticks;
    const char *icon = tape->direction != PAUSED ? "media-playback-pause-symbolic"
                                                 : "media-playback-start-symbolic";
    if (!g_str_equal(icon, gtk_button_get_icon_name(GTK_BUTTON(own->play))))
        gtk_button_set_icon_name(GTK_BUTTON(own->play), icon);
    gtk_toggle_button_set_active(GTK_TOGGLE_BUTTON(own->hurry), tape->is_hurrying);
    gtk_toggle_button_set_active(GTK_TOGGLE_BUTTON(own->loop), tape->is_looping);

    g_autofree char *time = units_format_time(
        llround(tape->playhead_ns), (int64_t)ceil(tape->view.length / TIME_STEPS_PER_VIEW),
        (int64_t)fmax(range_value_at(&tape->view, 1), tape->playhead_ns));
    gtk_inscription_set_text(GTK_INSCRIPTION(own->time), time);
    double speed_ns = tape_speed_ns_per_second(tape);
    g_autofree char *per_second = speed_ns >= 60e9
                                      ? words_of_amount(VALUE_REAL, round(speed_ns / 6e9) / 10)
                                      : units_format_duration(llround(speed_ns));
    g_autofree char *speed = g_strconcat(per_second, speed_ns >= 60e9 ? " min/s" : "/s", NULL);
    gtk_inscription_set_text(GTK_INSCRIPTION(own->speed), speed);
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

struct listed_bookmark {
    RanktapeDesk *desk;
    struct bookmark bookmark;
    GtkWidget *row;
};

static void visit_bookmark(const struct listed_bookmark *listed)
{
    desk_visit(listed->desk, &listed->bookmark);
}

static void rename_bookmark(struct listed_bookmark *listed, GtkEditable *entry)
{
    const char *name = kept_text(gtk_editable_get_text(entry));
    listed->bookmark.name = name ? name : listed->bookmark.name;
    saved_set_bookmark(listed->desk, listed->bookmark);
    desk_changed(listed->desk);
}

static void remove_bookmark(const struct listed_bookmark *listed)
{
    saved_set_bookmark(listed->desk, (struct bookmark){listed->bookmark.time_ns});
    gtk_widget_set_visible(listed->row, false);
    desk_changed(listed->desk);
}

static void list_bookmarks(GtkMenuButton *button, void *data)
{
    RanktapeDesk *desk = data;
    GtkWidget *list =
        spaced(COLUMN(NULL, g_object_new(GTK_TYPE_BUTTON, "label", "Bookmark the playhead (B)",
                                         "action-name", "shell.bookmark", NULL)),
               4, 2);
    g_signal_connect_swapped(gtk_widget_get_first_child(list), "clicked",
                             G_CALLBACK(gtk_menu_button_popdown), button);
    for (guint at = 0; at < desk->bookmarks->len; at++) {
        struct listed_bookmark *listed = g_new(struct listed_bookmark, 1);
        *listed =
            (struct listed_bookmark){desk, g_array_index(desk->bookmarks, struct bookmark, at)};
        g_autofree char *time = units_format_duration(llround(listed->bookmark.time_ns));
        GtkWidget *name = expanded(entry_new("The bookmark's name", "The bookmark's name"));
        gtk_editable_set_text(GTK_EDITABLE(name), listed->bookmark.name);
        g_signal_connect_swapped(name, "changed", G_CALLBACK(rename_bookmark), listed);
        listed->row = spaced(
            ROW(NULL, name,
                named(button_new(time, NULL, G_CALLBACK(visit_bookmark), listed), "Go there"),
                button_new("Remove it", "edit-delete-symbolic", G_CALLBACK(remove_bookmark),
                           listed)),
            4, 0);
        widget_own(listed->row, "bookmark", listed, g_free);
        gtk_box_append(GTK_BOX(list), listed->row);
    }
    gtk_menu_button_set_popover(
        button,
        g_object_new(GTK_TYPE_POPOVER, "child",
                     g_object_new(GTK_TYPE_SCROLLED_WINDOW, "child", list, "hscrollbar-policy",
                                  GTK_POLICY_NEVER, "propagate-natural-height", TRUE,
                                  "propagate-natural-width", TRUE, "max-content-height",
                                  MOST_LIST_PX, NULL),
                     NULL));
}

GtkWidget *transport_new(RanktapeDesk *desk)
{
    struct transport *own = g_new(struct transport, 1);
    *own = (struct transport){desk,
                              NULL,
                              actions_button("play"),
                              actions_toggle("hurry"),
                              actions_toggle("loop"),
                              new_readout(TIME_CHARS, "The playhead's time"),
                              new_readout(SPEED_CHARS, "How much of the run plays in a second")};
    GtkWidget *reverse = actions_button("reverse");
    GtkWidget *bookmarks =
        g_object_new(GTK_TYPE_MENU_BUTTON, "icon-name", "user-bookmarks-symbolic", "direction",
                     GTK_ARROW_UP, "valign", GTK_ALIGN_CENTER, NULL);
    gtk_menu_button_set_create_popup_func(GTK_MENU_BUTTON(bookmarks), list_bookmarks, desk, NULL);
    gtk_button_set_has_frame(GTK_BUTTON(own->play), TRUE);
    gtk_widget_add_css_class(own->play, "suggested-action");
    gtk_widget_add_css_class(own->play, "circular");
    gtk_widget_add_css_class(own->time, "heading");
    gtk_widget_add_css_class(reverse, "mirrored");
    own->bar =
        ROW("toolbar transport", actions_button("previous-message"), actions_button("step-back"),
            reverse, own->play, own->hurry, actions_button("step"), actions_button("next-message"),
            own->time, minimap_new(desk), own->loop, named(bookmarks, "Bookmarks"),
            actions_button("slower"), own->speed, actions_button("faster"));
    widget_own(own->bar, "transport", own, g_free);
    g_signal_connect_object(desk, "changed", G_CALLBACK(refresh), own->bar, G_CONNECT_SWAPPED);
    refresh(G_OBJECT(own->bar));
    return own->bar;
}
