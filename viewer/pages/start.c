/* The pages before a run: recent ones to choose from, and the progress of a merge. */
#include "viewer/desk/saved.h"
#include "viewer/window/shell.h"

enum {
    CONTENT_PX = 560,
    SPACING_PX = 12,
    ICON_PX = 96,
};

static void open_typed(struct shell *shell, GtkEditable *entry)
{
    g_autofree char *location = g_strstrip(g_strdup(gtk_editable_get_text(entry)));
    if (*location)
        shell_open(shell, location);
}

static void open_recent(struct shell *shell, GtkListBoxRow *row)
{
    shell_open(shell, g_object_get_data(G_OBJECT(gtk_list_box_row_get_child(row)), "location"));
}

static GtkWidget *list_recent(struct shell *shell)
{
    GtkWidget *list = g_object_new(GTK_TYPE_LIST_BOX, "selection-mode", GTK_SELECTION_NONE, NULL);
    g_auto(GStrv) locations = saved_recent_runs();
    gtk_widget_add_css_class(list, "boxed-list");
    for (char **location = locations; *location; location++) {
        GtkWidget *label = label_new(*location, NULL);
        gtk_label_set_ellipsize(GTK_LABEL(label), PANGO_ELLIPSIZE_MIDDLE);
        GtkWidget *row = spaced(
            ROW(NULL,
                gtk_image_new_from_icon_name(location_is_far(*location) ? "network-server-symbolic"
                                                                        : "folder-symbolic"),
                label),
            SPACING_PX, 10);
        widget_own(row, "location", (void *)kept_text(*location), NULL);
        gtk_list_box_append(GTK_LIST_BOX(list), row);
    }
    g_signal_connect_swapped(list, "row-activated", G_CALLBACK(open_recent), shell);
    GtkWidget *section =
        spaced(COLUMN(NULL, label_new("Recent", "heading"), list), SPACING_PX / 2, 0);
    gtk_widget_set_visible(section, *locations != NULL);
    return section;
}

static GtkWidget *centred(const char *text, const char *style)
{
    GtkWidget *label = label_new(text, style);
    g_object_set(label, "xalign", 0.5F, "justify", GTK_JUSTIFY_CENTER, "ellipsize",
                 PANGO_ELLIPSIZE_NONE, "wrap", TRUE, "wrap-mode", PANGO_WRAP_WORD_CHAR, NULL);
    return label;
}

static GtkWidget *page_of(GtkWidget *column)
{
    gtk_box_prepend(GTK_BOX(column), g_object_new(GTK_TYPE_IMAGE, "icon-name", "ranktape",
                                                  "pixel-size", ICON_PX, NULL));
    gtk_widget_set_valign(spaced(column, SPACING_PX, SPACING_PX), GTK_ALIGN_CENTER);
    return g_object_new(
        GTK_TYPE_SCROLLED_WINDOW, "vexpand", TRUE, "hscrollbar-policy", GTK_POLICY_NEVER, "child",
        g_object_new(ADW_TYPE_CLAMP, "maximum-size", CONTENT_PX, "child", column, NULL), NULL);
}

static GtkWidget *new_action_button(const char *label, const char *action)
{
    return g_object_new(GTK_TYPE_BUTTON, "label", label, "action-name", action, "hexpand", TRUE,
                        NULL);
}

GtkWidget *start_page_new(struct shell *shell, const char *trouble)
{
    GtkWidget *entry =
        entry_new("The run to open", "Or type a path, or host:path for a run on a cluster");
    GtkWidget *notice = centred(trouble, "notice"),
              *folder = new_action_button("Open a recording…", "shell.open-folder");
    gtk_widget_set_visible(notice, trouble != NULL);
    gtk_widget_add_css_class(folder, "suggested-action");
    g_signal_connect_swapped(entry, "activate", G_CALLBACK(open_typed), shell);
    g_signal_connect(entry, "map", G_CALLBACK(gtk_widget_grab_focus), NULL);
    return page_of(COLUMN(
        NULL, centred("Ranktape", "title-1"),
        centred("Play a parallel run like a tape, and see why it is slow.", "dim-label"), notice,
        spaced(ROW(NULL, folder,
                   new_action_button("Open a Paraver or OTF2 trace…", "shell.open-file")),
               SPACING_PX, 0),
        entry, new_action_button("Record a run…", "shell.record"), list_recent(shell)));
}

static void show_progress(RanktapeSession *session, GtkProgressBar *bar)
{
    g_autofree char *stage = g_strdup(session->stage  ? session->stage
                                      : session->host ? "connecting"
                                                      : "opening");
    *stage = g_ascii_toupper(*stage);
    gtk_progress_bar_set_text(bar, stage);
    gtk_progress_bar_set_fraction(bar, CLAMP(session->fraction, 0, 1));
}

GtkWidget *opening_page_new(struct shell *shell)
{
    g_autofree char *location = session_location(shell->opening);
    GtkWidget *bar = g_object_new(GTK_TYPE_PROGRESS_BAR, "show-text", TRUE, NULL),
              *button = escapes_by(new_action_button("Cancel", "shell.start"), "shell.start");
    gtk_widget_set_halign(button, GTK_ALIGN_CENTER);
    g_signal_connect(button, "map", G_CALLBACK(gtk_widget_grab_focus), NULL);
    g_signal_connect_object(shell->opening, "changed", G_CALLBACK(show_progress), bar, 0);
    show_progress(shell->opening, GTK_PROGRESS_BAR(bar));
    return page_of(
        COLUMN(NULL, centred("Opening", "title-1"), centred(location, "dim-label"), bar, button));
}
