#include "viewer/window/actions.h"

#include <adwaita.h>

static void play_or_pause(RanktapeTape *tape, double direction)
{
    bool pauses = direction == FORWARD ? tape->direction != PAUSED : tape->direction == BACKWARD;
    tape_play(tape, pauses ? PAUSED : (enum direction)direction);
}

static void step(RanktapeTape *tape, double direction)
{
    tape_step(tape, (enum direction)direction);
}

static void wind(RanktapeTape *tape, double fraction)
{
    struct range whole = range_whole(&tape->viewport.time_ns);
    tape_seek(tape, range_value_at(&whole, fraction));
}

static void zoom_time(RanktapeTape *tape, double factor)
{
    struct range *view = &tape->viewport.time_ns;
    bool is_at_playhead = range_holds(view, tape->playhead_ns) && tape->playhead_ns > view->lowest;
    range_zoom(view, factor, is_at_playhead ? range_fraction_of(view, tape->playhead_ns) : 0.5);
}

static void zoom_rows(RanktapeTape *tape, double factor)
{
    range_zoom(&tape->viewport.places, factor, 0);
}

static void pan_time(RanktapeTape *tape, double fraction)
{
    tape->direction = PAUSED;
    range_pan(&tape->viewport.time_ns, fraction);
}

static void pan_rows(RanktapeTape *tape, double fraction)
{
    struct range *places = &tape->viewport.places;
    double rows = MAX(1, ABS(fraction) * places->length);
    range_move_to(places, places->start + (fraction < 0 ? -rows : rows));
}

static void show_all(RanktapeTape *tape, G_GNUC_UNUSED double amount)
{
    tape->viewport = viewport_whole(tape->selection);
}

static void toggle_messages(RanktapeTape *tape, G_GNUC_UNUSED double amount)
{
    tape->shows_messages = !tape->shows_messages;
}

static void toggle_loops(RanktapeTape *tape, G_GNUC_UNUSED double amount)
{
    tape->shows_loops = !tape->shows_loops;
}

static void toggle_theme(G_GNUC_UNUSED RanktapeTape *tape, G_GNUC_UNUSED double amount)
{
    AdwStyleManager *style = adw_style_manager_get_default();
    adw_style_manager_set_color_scheme(style, adw_style_manager_get_dark(style)
                                                  ? ADW_COLOR_SCHEME_FORCE_LIGHT
                                                  : ADW_COLOR_SCHEME_FORCE_DARK);
}

static const struct action {
    const char *name;
    const char *keys; /* as gtk_shortcut_trigger_parse_string() reads them */
    void (*run)(RanktapeTape *tape, double amount);
    double amount;
    const char *icon;
    const char *tooltip;
} actions[] = {
    {"play", "space", play_or_pause, FORWARD, "media-playback-start-symbolic",
     "Play or pause (Space)"},
    {"reverse", "r|<Shift>space", play_or_pause, BACKWARD, "media-playback-start-symbolic",
     "Play in reverse (R)"},
    {"step", "Right|period", step, FORWARD, "media-skip-forward-symbolic",
     "Step to the next start or end of a call (→)"},
    {"step-back", "Left|comma", step, BACKWARD, "media-skip-backward-symbolic",
     "Step to the previous start or end of a call (←)"},
    {"start", "Home", wind, 0},
    {"end", "End", wind, 1},
    {"faster", "bracketright|f", tape_scale_speed, 2, "list-add-symbolic", "Faster (])"},
    {"slower", "bracketleft|<Shift>f", tape_scale_speed, 0.5, "list-remove-symbolic", "Slower ([)"},
    {"zoom-in", "plus|equal|KP_Add|w", zoom_time, 2, "zoom-in-symbolic", "Zoom in (+)"},
    {"zoom-out", "minus|KP_Subtract|s", zoom_time, 0.5, "zoom-out-symbolic", "Zoom out (−)"},
    {"show-all", "0|KP_0", show_all, 0, "zoom-fit-best-symbolic", "Show the whole run (0)"},
    {"earlier", "a|<Shift>Left", pan_time, -0.2},
    {"later", "d|<Shift>Right", pan_time, 0.2},
    {"fewer-rows", "<Control>plus|<Control>equal", zoom_rows, 2},
    {"more-rows", "<Control>minus", zoom_rows, 0.5},
    {"up", "Up", pan_rows, -0.1},
    {"down", "Down", pan_rows, 0.1},
    {"page-up", "Page_Up", pan_rows, -1},
    {"page-down", "Page_Down", pan_rows, 1},
    {"messages", "m", toggle_messages, 0, "mail-send-receive-symbolic",
     "Show or hide messages (M)"},
    {"loops", "l", toggle_loops, 0, "media-playlist-repeat-symbolic", "Show or hide loops (L)"},
    {"theme", "t", toggle_theme, 0, "weather-clear-night-symbolic", "Light or dark (T)"},
};

static const struct action *find_action(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(actions); i++)
        if (g_str_equal(actions[i].name, name))
            return &actions[i];
    g_assert_not_reached();
}

static void on_activate(GAction *activated, G_GNUC_UNUSED GVariant *parameter, RanktapeTape *tape)
{
    const struct action *action = find_action(g_action_get_name(activated));
    action->run(tape, action->amount);
    tape_changed(tape);
}

static void bind_keys(GtkEventController *controller, const char *keys, const char *action_name)
{
    gtk_shortcut_controller_add_shortcut(GTK_SHORTCUT_CONTROLLER(controller),
                                         gtk_shortcut_new(gtk_shortcut_trigger_parse_string(keys),
                                                          gtk_named_action_new(action_name)));
}

void actions_attach(GtkWidget *window, RanktapeTape *tape)
{
    g_autoptr(GSimpleActionGroup) group = g_simple_action_group_new();
    GtkEventController *controller = gtk_shortcut_controller_new();
    for (size_t i = 0; i < G_N_ELEMENTS(actions); i++) {
        g_autoptr(GSimpleAction) action = g_simple_action_new(actions[i].name, NULL);
        g_signal_connect_object(action, "activate", G_CALLBACK(on_activate), tape, 0);
        g_action_map_add_action(G_ACTION_MAP(group), G_ACTION(action));
        g_autofree char *full_name = g_strconcat("tape.", actions[i].name, NULL);
        bind_keys(controller, actions[i].keys, full_name);
    }
    bind_keys(controller, "<Control>q|<Control>w", "window.close");
    gtk_widget_insert_action_group(window, "tape", G_ACTION_GROUP(group));

    /* Or a focused button would take Space and the arrows. */
    gtk_event_controller_set_propagation_phase(controller, GTK_PHASE_CAPTURE);
    gtk_widget_add_controller(window, controller);
}

GtkWidget *actions_button(const char *name)
{
    const struct action *action = find_action(name);
    g_autofree char *full_name = g_strconcat("tape.", name, NULL);
    GtkWidget *button = g_object_new(GTK_TYPE_BUTTON, "icon-name", action->icon, "action-name",
                                     full_name, "tooltip-text", action->tooltip, "focus-on-click",
                                     FALSE, "has-frame", FALSE, "valign", GTK_ALIGN_CENTER, NULL);
    gtk_accessible_update_property(GTK_ACCESSIBLE(button), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                   action->tooltip, -1);
    return button;
}
