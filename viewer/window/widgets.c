#include "viewer/window/widgets.h"

#include "viewer/desk/saved.h"

GtkWidget *box_of(GtkOrientation orientation, const char *style, GtkWidget *const *children)
{
    GtkWidget *box = gtk_box_new(orientation, 0);
    for (; *children; children++)
        gtk_box_append(GTK_BOX(box), *children);
    g_auto(GStrv) styles = g_strsplit(style ? style : "", " ", -1);
    for (char **own = styles; *own; own++)
        gtk_widget_add_css_class(box, *own);
    return box;
}

GtkWidget *label_new(const char *text, const char *style)
{
    GtkWidget *label =
        g_object_new(GTK_TYPE_LABEL, "xalign", 0.0F, "ellipsize", PANGO_ELLIPSIZE_END, NULL);
    label_set(label, text);
    if (style)
        gtk_widget_add_css_class(label, style);
    return label;
}

void label_set(GtkWidget *label, const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text ? text : "", -1);
    if (!g_str_equal(gtk_label_get_text(GTK_LABEL(label)), valid))
        gtk_label_set_text(GTK_LABEL(label), valid);
}

GtkWidget *named(GtkWidget *widget, const char *name)
{
    gtk_widget_set_tooltip_text(widget, name);
    gtk_accessible_update_property(GTK_ACCESSIBLE(widget), GTK_ACCESSIBLE_PROPERTY_LABEL, name, -1);
    return widget;
}

GtkWidget *spaced(GtkWidget *box, int spacing_px, int margin_px)
{
    g_object_set(box, "spacing", spacing_px, "margin-start", margin_px, "margin-end", margin_px,
                 "margin-top", margin_px, "margin-bottom", margin_px, NULL);
    return box;
}

GtkWidget *expanded(GtkWidget *widget)
{
    gtk_widget_set_hexpand(widget, true);
    return widget;
}

GtkWidget *bar_of(GtkWidget *bar, GtkWidget *view)
{
    GtkEventController *click =
        g_object_new(GTK_TYPE_GESTURE_CLICK, "propagation-phase", GTK_PHASE_CAPTURE, NULL);
    g_signal_connect_swapped(click, "pressed", G_CALLBACK(gtk_widget_grab_focus), view);
    gtk_widget_add_controller(bar, click);
    return bar;
}

GtkWidget *button_new(const char *label, const char *icon, GCallback handler, void *data)
{
    GtkWidget *button =
        icon ? named(gtk_button_new_from_icon_name(icon), label) : gtk_button_new_with_label(label);
    g_object_set(button, "has-frame", !icon, "valign", GTK_ALIGN_CENTER, NULL);
    g_signal_connect_swapped(button, "clicked", handler, data);
    return button;
}

GtkWidget *entry_new(const char *name, const char *placeholder)
{
    return named(g_object_new(GTK_TYPE_ENTRY, "placeholder-text", placeholder, "width-chars", 8,
                              "max-width-chars", (int)strlen(placeholder), NULL),
                 name);
}

GtkWidget *line_new(GtkOrientation orientation)
{
    return gtk_separator_new(orientation);
}

struct split {
    GtkWidget *fixed;
    const char *name;
    int size_px;
    bool is_placed;
};

static int extent_px(GtkWidget *paned, GtkWidget *widget)
{
    return gtk_widget_get_size(widget, gtk_orientable_get_orientation(GTK_ORIENTABLE(paned)));
}

/* Only once it is laid out is it known where a part at its end begins. */
static void place_split(GtkPaned *paned, G_GNUC_UNUSED GParamSpec *property, struct split *split)
{
    int most_px, whole_px = extent_px(GTK_WIDGET(paned), GTK_WIDGET(paned));
    g_object_get(paned, "max-position", &most_px, NULL);
    if (split->is_placed || most_px == G_MAXINT || !whole_px)
        return;
    split->is_placed = true;
    int size_px = MIN(split->size_px, whole_px * 2 / 3);
    gtk_paned_set_position(
        paned, split->fixed == gtk_paned_get_start_child(paned) ? size_px : whole_px - size_px - 1);
}

static void remember_split(GtkWidget *paned, const struct split *split)
{
    if (split->is_placed && extent_px(paned, split->fixed) &&
        extent_px(paned, split->fixed) != split->size_px)
        saved_set_number(split->name, extent_px(paned, split->fixed));
}

GtkWidget *paned_new(GtkOrientation orientation, GtkWidget *start, GtkWidget *end, GtkWidget *fixed,
                     const char *name, int usual_px)
{
    GtkWidget *paned =
        g_object_new(GTK_TYPE_PANED, "orientation", orientation, "start-child", start, "end-child",
                     end, "resize-start-child", fixed != start, "resize-end-child", fixed != end,
                     "shrink-start-child", FALSE, "shrink-end-child", FALSE, "vexpand", TRUE, NULL);
    struct split split = {fixed, name, saved_number(name, usual_px)};
    void *own = widget_own(paned, "split", g_memdup2(&split, sizeof split), g_free);
    if (fixed == start)
        gtk_paned_set_position(GTK_PANED(paned), split.size_px);
    g_signal_connect(paned, "notify::max-position", G_CALLBACK(place_split), own);
    g_signal_connect(paned, "unmap", G_CALLBACK(remember_split), own);
    return paned;
}

struct choosing {
    void (*take)(void *data, const char *path);
    void *data;
};

static void take_response(GtkNativeDialog *dialog, int response, const struct choosing *choosing)
{
    g_autoptr(GFile) file = response == GTK_RESPONSE_ACCEPT
                                ? gtk_file_chooser_get_file(GTK_FILE_CHOOSER(dialog))
                                : NULL;
    g_autofree char *path = file ? g_file_get_path(file) : NULL;
    if (path)
        choosing->take(choosing->data, path);
}

void choose_file(GtkWidget *window, GtkFileChooserAction action, const char *title,
                 const char *name, void (*take)(void *data, const char *path), void *data)
{
    GtkFileChooserNative *dialog =
        gtk_file_chooser_native_new(title, GTK_WINDOW(window), action, NULL, NULL);
    g_autoptr(GFile) folder = g_file_new_for_path(".");
    gtk_file_chooser_set_current_folder(GTK_FILE_CHOOSER(dialog), folder, NULL);
    if (name)
        gtk_file_chooser_set_current_name(GTK_FILE_CHOOSER(dialog), name);
    gtk_native_dialog_set_modal(GTK_NATIVE_DIALOG(dialog), true);
    g_signal_connect_data(dialog, "response", G_CALLBACK(take_response),
                          g_memdup2(&(struct choosing){take, data}, sizeof(struct choosing)),
                          (GClosureNotify)(GCallback)g_free, 0);
    gtk_native_dialog_show(widget_own(window, "chooser", dialog, g_object_unref));
}

void *widget_own(GtkWidget *widget, const char *key, void *data, GDestroyNotify release)
{
    g_object_set_data_full(G_OBJECT(widget), key, data, release);
    return data;
}

const struct theme *current_theme(void)
{
    return adw_style_manager_get_dark(adw_style_manager_get_default()) ? &theme_dark : &theme_light;
}

GtkWidget *dialog_new(GtkWidget *parent, const char *title, GtkWidget *content)
{
    GtkWidget *window = g_object_new(ADW_TYPE_WINDOW, "title", title, "content",
                                     COLUMN(NULL, adw_header_bar_new(), content), "transient-for",
                                     parent, "destroy-with-parent", TRUE, NULL);
    return escapes_by(window, "window.close");
}

GtkWidget *escapes_by(GtkWidget *widget, const char *action)
{
    GtkEventController *keys = gtk_shortcut_controller_new();
    gtk_shortcut_controller_add_shortcut(
        GTK_SHORTCUT_CONTROLLER(keys), gtk_shortcut_new(gtk_shortcut_trigger_parse_string("Escape"),
                                                        gtk_named_action_new(action)));
    gtk_widget_add_controller(widget, keys);
    return widget;
}
