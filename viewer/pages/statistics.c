/* Every picture and table, under a timeline whose zoom they follow. */
#include "viewer/window/chart_view.h"
#include "viewer/window/figure_view.h"
#include "viewer/window/shell.h"

enum {
    LIST_PX = 190,
    TIMELINE_PX = 200,
};

static const char *const pictures[][3] = {
    {"matrix", "Communication matrix", "Choose cells to highlight their messages"},
    {"flame", "Flame graph", "Click a function to widen it"},
    {"cores", "Busy cores", "For how long so many threads are outside MPI and OpenMP's waits"},
    {"computing_duration", "Computing duration", "Choose cells to highlight that computing"},
    {"call_duration", "Call duration", "Choose cells to highlight those calls"},
    {"histogram", "Paraver view", "The table of the view that was opened or derived"},
};

struct statistics {
    RanktapeDesk *desk;
    GtkWidget *list;
    GtkWidget *title;
    GtkWidget *help;
    struct figure_view *view;
    size_t table_count;
};

static const char *text_of(GtkListBoxRow *row, const char *key)
{
    return g_object_get_data(G_OBJECT(row), key);
}

static void add_entry(struct statistics *own, const char *name, const char *title, const char *help)
{
    GtkWidget *row = g_object_new(GTK_TYPE_LIST_BOX_ROW, "child", label_new(title, NULL),
                                  "tooltip-text", help, NULL);
    widget_own(row, "name", (void *)g_intern_string(name), NULL);
    widget_own(row, "help", (void *)g_intern_string(help), NULL);
    gtk_list_box_append(GTK_LIST_BOX(own->list), row);
}

static void show_entry(struct statistics *own, GtkListBoxRow *row)
{
    if (!row)
        return;
    bool is_table = (size_t)gtk_list_box_row_get_index(row) >= G_N_ELEMENTS(pictures);
    struct figure figure = is_table ? figure_of_kind(&table_figure)
                                    : figure_named(text_of(row, "name"), own->desk->view);
    figure.question.name = is_table ? text_of(row, "name") : figure.question.name;
    figure_view_show(own->view, figure);
    label_set(own->title, gtk_label_get_text(GTK_LABEL(gtk_list_box_row_get_child(row))));
    label_set(own->help, text_of(row, "help"));
}

static void add_heading(GtkListBoxRow *row, G_GNUC_UNUSED GtkListBoxRow *before,
                        G_GNUC_UNUSED void *data)
{
    size_t index = (size_t)gtk_list_box_row_get_index(row);
    if ((!index || index == G_N_ELEMENTS(pictures)) && !gtk_list_box_row_get_header(row))
        gtk_list_box_row_set_header(row, spaced(ROW("caption-heading dim-label",
                                                    label_new(index ? "Tables" : "Pictures", NULL)),
                                                0, 8));
}

/* A script adds tables, and a view adds its own. */
static void refresh(GtkWidget *list)
{
    struct statistics *own = g_object_get_data(G_OBJECT(list), "statistics");
    const struct table *tables = &own->desk->session->tables;
    for (; own->table_count < table_row_count(tables); own->table_count++) {
        g_autofree char *title = words_of_name(cell_text(tables, own->table_count, "name"));
        add_entry(own, cell_text(tables, own->table_count, "name"), title,
                  cell_text(tables, own->table_count, "about"));
    }
    gtk_widget_set_visible(
        GTK_WIDGET(gtk_list_box_get_row_at_index(GTK_LIST_BOX(list), G_N_ELEMENTS(pictures) - 1)),
        own->desk->view.text != NULL);
}

void statistics_page_show(struct shell *shell, const char *name)
{
    GtkListBox *list = GTK_LIST_BOX(shell->run.statistics_list);
    struct statistics *own = g_object_get_data(G_OBJECT(list), "statistics");
    GtkListBoxRow *row;
    refresh(GTK_WIDGET(list));
    gtk_list_box_unselect_all(list);
    for (int at = 0; (row = gtk_list_box_get_row_at_index(list, at)) &&
                     g_ascii_strcasecmp(text_of(row, "name"), name) != 0;)
        at++;
    if (row) {
        gtk_list_box_select_row(list, row);
        return;
    }
    figure_view_show(own->view, figure_named(name, own->desk->view));
    label_set(own->title, name);
    label_set(own->help, "");
}

static void take_focus(const struct statistics *own)
{
    gtk_widget_grab_focus(own->view->surface);
}

GtkWidget *statistics_page_new(struct shell *shell)
{
    RanktapeDesk *desk = shell->desk;
    struct statistics *own = g_new(struct statistics, 1);
    *own = (struct statistics){
        desk, gtk_list_box_new(), label_new("", "heading"), expanded(label_new("", "dim-label")),
        figure_view_new(desk, desk->session, figure_of_kind(&matrix_figure), true)};
    shell->run.statistics_list = own->list;
    shell->run.mains[PAGE_STATISTICS] = own->view->surface;
    widget_own(own->list, "statistics", own, g_free);
    gtk_widget_set_css_classes(own->list, (const char *[]){"navigation-sidebar", "choices", NULL});
    gtk_accessible_update_property(GTK_ACCESSIBLE(own->list), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                   "Pictures and tables", -1);
    gtk_list_box_set_header_func(GTK_LIST_BOX(own->list), add_heading, NULL, NULL);
    for (size_t at = 0; at < G_N_ELEMENTS(pictures); at++)
        add_entry(own, pictures[at][0], pictures[at][1], pictures[at][2]);
    g_signal_connect_swapped(own->list, "row-selected", G_CALLBACK(show_entry), own);
    g_signal_connect_swapped(own->list, "row-activated", G_CALLBACK(take_focus), own);
    g_signal_connect_object(desk, "changed", G_CALLBACK(refresh), own->list, G_CONNECT_SWAPPED);
    statistics_page_show(shell, desk->view.text ? "histogram" : "matrix");

    gtk_label_set_ellipsize(GTK_LABEL(own->title), PANGO_ELLIPSIZE_NONE);
    GtkWidget *bar = ROW("toolbar slim", spaced(ROW(NULL, own->title, own->help), 12, 4),
                         actions_button("copy"), actions_button("export"));
    GtkWidget *timeline = pane_bar_wrap(
        chart_view_new(desk, desk->session, (struct look){.shows = SHOW_MESSAGES}, false), false);
    GtkWidget *scroller = g_object_new(
        GTK_TYPE_SCROLLED_WINDOW, "hscrollbar-policy", GTK_POLICY_NEVER, "width-request", LIST_PX,
        "child", g_object_new(GTK_TYPE_VIEWPORT, "scroll-to-focus", TRUE, "child", own->list, NULL),
        NULL);
    GtkWidget *lower = page_with_source(
        shell, PAGE_STATISTICS, COLUMN(NULL, bar_of(bar, own->view->surface), own->view->widget));
    return ROW(NULL, scroller, line_new(GTK_ORIENTATION_VERTICAL),
               paned_new(GTK_ORIENTATION_VERTICAL, timeline, lower, timeline, "statistics_timeline",
                         TIMELINE_PX));
}
