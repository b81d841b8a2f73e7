/* The keys, buttons, menu and shortcuts window, all made from the list of actions. */
#include "viewer/window/actions.h"

enum {
    LEAST_SHORTCUTS_A_COLUMN = 26,
    SHORTCUTS_WIDTH_PX = 1180,
    SHORTCUTS_HEIGHT_PX = 680,
};

static const struct action *find_action(const char *name)
{
    for (const struct action *action = actions; action->title; action++) {
        if (!g_strcmp0(action->name, name))
            return action;
    }
    g_assert_not_reached();
}

static char *first_key(const struct action *action)
{
    return g_strndup(action->keys, strcspn(action->keys, "|"));
}

/* GTK 4.8's own shortcuts window warns as soon as it has a second page. */
void actions_show_shortcuts(struct shell *shell)
{
    GtkWidget *columns = g_object_new(GTK_TYPE_BOX, "homogeneous", TRUE, NULL), *column = NULL;
    for (const struct action *action = actions, *top = NULL; action->title; action++) {
        if (!column || (!action->name && action - top >= LEAST_SHORTCUTS_A_COLUMN)) {
            gtk_box_append(GTK_BOX(columns), column = spaced(COLUMN("shortcuts", NULL), 2, 10));
            top = action;
        }
        g_autofree char *key = action->name ? first_key(action) : NULL;
        GtkWidget *title = expanded(label_new(action->title, key ? NULL : "heading"));
        gtk_box_append(GTK_BOX(column),
                       key ? ROW(NULL, title, gtk_shortcut_label_new(key)) : title);
    }
    GtkWidget *window =
        dialog_new(shell->window, "Keyboard shortcuts",
                   g_object_new(GTK_TYPE_SCROLLED_WINDOW, "child", columns, "vexpand", TRUE,
                                "hscrollbar-policy", GTK_POLICY_NEVER, NULL));
    gtk_window_set_default_size(GTK_WINDOW(window), SHORTCUTS_WIDTH_PX, SHORTCUTS_HEIGHT_PX);
    gtk_window_present(GTK_WINDOW(window));
}

static void on_activate(struct shell *shell, G_GNUC_UNUSED GVariant *parameter, GAction *activated)
{
    const struct action *action = find_action(g_action_get_name(activated));
    if (!shell->desk && action->need != NEEDS_NOTHING)
        return;
    /* The action may close the window. */
    g_autoptr(RanktapeDesk) desk = shell->desk ? g_object_ref(shell->desk) : NULL;
    if (action->need == NEEDS_TIMELINE && shell_page(shell) == PAGE_OVERVIEW)
        shell_show_page(shell, PAGE_TIMELINE);
    action->run(shell, action->amount);
    if (desk)
        desk_changed(desk);
}

/* Space plays whichever button has the focus, but not while the user types. */
static gboolean on_early_key(struct shell *shell, guint key, G_GNUC_UNUSED guint code,
                             GdkModifierType keys)
{
    GtkWidget *focus = gtk_window_get_focus(GTK_WINDOW(shell->window));
    if (!shell->desk || (focus && gtk_widget_get_ancestor(focus, GTK_TYPE_POPOVER)))
        return FALSE;
    /* A notice would take it for itself. */
    if (key == GDK_KEY_Escape)
        return gtk_widget_activate_action(shell->window, "shell.clear", NULL);
    if (key != GDK_KEY_space || GTK_IS_EDITABLE(focus) || GTK_IS_CHECK_BUTTON(focus))
        return FALSE;
    return gtk_widget_activate_action(shell->window,
                                      keys & GDK_SHIFT_MASK ? "shell.reverse" : "shell.play", NULL);
}

void actions_attach(struct shell *shell)
{
    g_autoptr(GSimpleActionGroup) group = g_simple_action_group_new();
    GtkEventController *controller = gtk_shortcut_controller_new();
    for (const struct action *action = actions; action->title; action++) {
        if (!action->name)
            continue;
        g_autoptr(GSimpleAction) own = g_simple_action_new(action->name, NULL);
        g_signal_connect_swapped(own, "activate", G_CALLBACK(on_activate), shell);
        g_action_map_add_action(G_ACTION_MAP(group), G_ACTION(own));
        g_autofree char *full_name = g_strconcat("shell.", action->name, NULL);
        gtk_shortcut_controller_add_shortcut(
            GTK_SHORTCUT_CONTROLLER(controller),
            gtk_shortcut_new(gtk_shortcut_trigger_parse_string(action->keys),
                             gtk_named_action_new(full_name)));
    }
    gtk_widget_insert_action_group(shell->window, "shell", G_ACTION_GROUP(group));
    gtk_widget_add_controller(shell->window, controller);
    controller =
        g_object_new(GTK_TYPE_EVENT_CONTROLLER_KEY, "propagation-phase", GTK_PHASE_CAPTURE, NULL);
    g_signal_connect_swapped(controller, "key-pressed", G_CALLBACK(on_early_key), shell);
    gtk_widget_add_controller(shell->window, controller);
}

static void activate_by_name(GtkWidget *button, const struct action *action)
{
    g_autofree char *full_name = g_strconcat("shell.", action->name, NULL);
    gtk_widget_activate_action(button, full_name, NULL);
}

static GtkWidget *new_button(GType type, const char *name)
{
    const struct action *action = find_action(name);
    g_autofree char *key = first_key(action);
    guint value;
    GdkModifierType modifiers;
    gtk_accelerator_parse(key, &value, &modifiers);
    g_autofree char *label = gtk_accelerator_get_label(value, modifiers),
                    *tooltip = g_strdup_printf("%s (%s)", action->title, label);
    GtkWidget *button = g_object_new(type, "icon-name", action->icon, "focus-on-click", FALSE,
                                     "has-frame", FALSE, "valign", GTK_ALIGN_CENTER, NULL);
    g_signal_connect(button, "clicked", G_CALLBACK(activate_by_name), (void *)action);
    return named(button, tooltip);
}

GtkWidget *actions_button(const char *name)
{
    return new_button(GTK_TYPE_BUTTON, name);
}

GtkWidget *actions_toggle(const char *name)
{
    return new_button(GTK_TYPE_TOGGLE_BUTTON, name);
}

static void fill_menu(GtkMenuButton *button, G_GNUC_UNUSED void *data)
{
    static const char *const sections[][5] = {{"open-folder", "open-file", "record", "new-window"},
                                              {"open-view", "derive", "export"},
                                              {"add-timeline", "side", "source"},
                                              {"theme", "shortcuts", "quit"}};
    g_autoptr(GMenu) menu = g_menu_new();
    for (size_t at = 0; at < G_N_ELEMENTS(sections); at++) {
        g_autoptr(GMenu) section = g_menu_new();
        for (const char *const *name = sections[at]; *name; name++) {
            g_autofree char *full_name = g_strconcat("shell.", *name, NULL),
                            *key = first_key(find_action(*name));
            g_autoptr(GMenuItem) item = g_menu_item_new(find_action(*name)->title, full_name);
            g_menu_item_set_attribute(item, "accel", "s", key);
            g_menu_append_item(section, item);
        }
        g_menu_append_section(menu, NULL, G_MENU_MODEL(section));
    }
    gtk_menu_button_set_menu_model(button, G_MENU_MODEL(menu));
}

GtkWidget *actions_menu(void)
{
    GtkWidget *button = g_object_new(GTK_TYPE_MENU_BUTTON, "icon-name", "open-menu-symbolic",
                                     "primary", TRUE, NULL);
    gtk_menu_button_set_create_popup_func(GTK_MENU_BUTTON(button), fill_menu, NULL, NULL);
    return named(button, "Menu (F10)");
}
