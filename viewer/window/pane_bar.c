/* The menus over a timeline. */
#include "viewer/window/chart_view.h"
#include "viewer/window/shell.h"

struct pane_bar {
    struct chart_view *view;
    GSimpleActionGroup *actions;
    GtkWidget *colouring;
    GtkWidget *link;
};

/* Each is an action whose state is its member of the look. */
static const struct radio {
    const char *name;
    size_t offset;
    const struct choice *choices;
} radios[] = {
    {"style", offsetof(struct look, style), style_choices},
    {"fold", offsetof(struct look, folding), folding_choices},
    {"sort", offsetof(struct look, sort), sort_choices},
};

static void on_activate(struct pane_bar *bar, GVariant *parameter, GAction *action)
{
    struct look *look = &bar->view->pane.look;
    const char *name = g_action_get_name(action);
    int64_t bit, chosen = parameter ? g_variant_get_int32(parameter) : 0;
    guint current;
    g_autoptr(GArray) looks = desk_list_colourings(bar->view->desk, look, &current);
    if (g_str_equal(name, "colour") && chosen < looks->len)
        *look = g_array_index(looks, struct look, chosen);
    if (choices_find(shown_choices, "", name, &bit, NULL))
        look->shows ^= 1 << bit;
    for (const struct radio *radio = radios; radio < radios + G_N_ELEMENTS(radios); radio++) {
        if (g_str_equal(name, radio->name))
            G_STRUCT_MEMBER(int64_t, look, radio->offset) = chosen;
    }
    gtk_widget_grab_focus(bar->view->surface);
    desk_changed(bar->view->desk);
}

/* The action is made when a menu first needs it. A `target` of -1 makes a tick box. */
static void add_item(struct pane_bar *bar, GMenu *section, const char *title, const char *name,
                     int target, GVariant *state)
{
    GAction *action = g_action_map_lookup_action(G_ACTION_MAP(bar->actions), name);
    if (action) {
        g_simple_action_set_state(G_SIMPLE_ACTION(action), state);
    } else {
        g_autoptr(GSimpleAction) added =
            g_simple_action_new_stateful(name, target < 0 ? NULL : G_VARIANT_TYPE_INT32, state);
        g_signal_connect_swapped(added, "activate", G_CALLBACK(on_activate), bar);
        g_action_map_add_action(G_ACTION_MAP(bar->actions), G_ACTION(added));
    }
    g_autoptr(GString) label = g_string_new(title);
    g_string_replace(label, "_", "__", 0);
    g_autofree char *detailed =
        g_strdup_printf(target < 0 ? "pane.%s" : "pane.%s(%d)", name, target);
    g_menu_append(section, label->str, detailed);
}

static GMenu *add_section(GMenu *menu)
{
    g_autoptr(GMenu) section = g_menu_new();
    g_menu_append_section(menu, NULL, G_MENU_MODEL(section));
    return section;
}

static void add_radios(struct pane_bar *bar, GMenu *menu, const struct radio *radio)
{
    GMenu *section = add_section(menu);
    for (int at = 0; radio->choices[at].name; at++)
        add_item(bar, section, radio->choices[at].title, radio->name, at,
                 g_variant_new_int32(
                     (int)G_STRUCT_MEMBER(int64_t, &bar->view->pane.look, radio->offset)));
}

static void fill_colourings(GtkMenuButton *button, void *data)
{
    struct pane_bar *bar = data;
    guint current;
    g_autoptr(GArray) looks =
        desk_list_colourings(bar->view->desk, &bar->view->pane.look, &current);
    g_autoptr(GMenu) menu = g_menu_new();
    GMenu *section = add_section(menu);
    for (guint at = 0; at < looks->len; at++)
        add_item(bar, section, look_title(&g_array_index(looks, struct look, at)), "colour",
                 (int)at, g_variant_new_int32((int)current));
    add_radios(bar, menu, &radios[0]);
    section = add_section(menu);
    g_menu_append(section, "Open a Paraver view or a script…", "shell.open-view");
    g_menu_append(section, "Derive a view…", "shell.derive");
    gtk_menu_button_set_menu_model(button, G_MENU_MODEL(menu));
}

static void fill_rows(GtkMenuButton *button, void *bar)
{
    g_autoptr(GMenu) menu = g_menu_new();
    add_radios(bar, menu, &radios[1]);
    add_radios(bar, menu, &radios[2]);
    g_menu_append(add_section(menu), "Filter…", "shell.filter");
    gtk_menu_button_set_menu_model(button, G_MENU_MODEL(menu));
}

static void fill_shown(GtkMenuButton *button, void *data)
{
    struct pane_bar *bar = data;
    g_autoptr(GMenu) menu = g_menu_new();
    for (int bit = 0; shown_choices[bit].name; bit++)
        add_item(bar, menu, shown_choices[bit].title, shown_choices[bit].name, -1,
                 g_variant_new_boolean(bar->view->pane.look.shows >> bit & 1));
    gtk_menu_button_set_menu_model(button, G_MENU_MODEL(menu));
}

static GtkWidget *menu_button_new(struct pane_bar *bar, GtkWidget *label, const char *name,
                                  GtkMenuButtonCreatePopupFunc fill)
{
    GtkWidget *button = g_object_new(GTK_TYPE_MENU_BUTTON, "child", label, "always-show-arrow",
                                     TRUE, "has-frame", FALSE, "focus-on-click", FALSE, NULL);
    gtk_menu_button_set_create_popup_func(GTK_MENU_BUTTON(button), fill, bar, NULL);
    return named(button, name);
}

static void refresh(GtkWidget *box)
{
    const struct pane_bar *bar = g_object_get_data(G_OBJECT(box), "bar");
    label_set(bar->colouring, look_title(&bar->view->pane.look));
    if (bar->link)
        gtk_toggle_button_set_active(GTK_TOGGLE_BUTTON(bar->link), !bar->view->pane.is_unlinked);
}

static void free_bar(void *data)
{
    g_object_unref(((struct pane_bar *)data)->actions);
    g_free(data);
}

GtkWidget *pane_bar_wrap(struct chart_view *view, bool is_removable)
{
    struct pane_bar *bar = g_new(struct pane_bar, 1);
    *bar = (struct pane_bar){view, g_simple_action_group_new(), label_new("", NULL)};
    gtk_label_set_max_width_chars(GTK_LABEL(bar->colouring), 28);
    GtkWidget *row = ROW(
        "toolbar slim", menu_button_new(bar, bar->colouring, "Colour by (C)", fill_colourings),
        menu_button_new(bar, gtk_label_new("Rows"), "Fold, sort and filter the rows", fill_rows),
        menu_button_new(bar, gtk_label_new("Show"), "What lies over the rows", fill_shown),
        expanded(label_new("", NULL)), actions_button("back"), actions_button("forth"),
        actions_button("zoom-out"), actions_button("zoom-in"), actions_button("show-all"));
    if (is_removable) {
        bar->link = actions_toggle("link");
        GtkWidget *more[] = {line_new(GTK_ORIENTATION_VERTICAL), bar->link,
                             actions_button("add-timeline"), actions_button("remove-timeline")};
        for (size_t at = 0; at < G_N_ELEMENTS(more); at++)
            gtk_box_append(GTK_BOX(row), more[at]);
    }
    GtkWidget *box = COLUMN(NULL, bar_of(row, view->surface), view->surface);
    widget_own(box, "bar", bar, free_bar);
    gtk_widget_insert_action_group(box, "pane", G_ACTION_GROUP(bar->actions));
    g_signal_connect_object(view->desk, "changed", G_CALLBACK(refresh), box, G_CONNECT_SWAPPED);
    refresh(box);
    return box;
}
