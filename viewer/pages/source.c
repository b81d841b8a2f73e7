/* The program's structure with its time, beside its source. */
#include "viewer/window/figure_view.h"
#include "viewer/window/shell.h"
#include "viewer/window/source_view.h"

enum {
    SOURCE_PX = 560,
};

static const struct choice tables[] = {
    {"source_tree", "Tree"},       {"source_loops", "Loops"}, {"source_procedures", "Procedures"},
    {"source_calls", "Calls"},     {"source_lines", "Lines"}, {"source_variables", "Variables"},
    {"source_faults", "Not read"},
};

struct source_page {
    RanktapeDesk *desk;
    struct figure_view *list;
    GtkWidget *menu;
    GtkWidget *hot;
    GtkWidget *search;
    GtkWidget *notice;
    GtkWidget *faults;
    const char *asked_roots;
    struct asker asker;
};

/* A search is of all the code. */
static void show_table(struct source_page *own)
{
    g_autofree char *text = g_strstrip(g_strdup(gtk_editable_get_text(GTK_EDITABLE(own->search))));
    struct figure figure = figure_of_kind(&table_figure);
    figure.question.name =
        kept_text(tables[gtk_drop_down_get_selected(GTK_DROP_DOWN(own->menu))].name);
    figure.question.only.text = kept_text(text);
    figure.question.only.is_hot = !*text && gtk_check_button_get_active(GTK_CHECK_BUTTON(own->hot));
    gtk_widget_set_sensitive(own->hot, !*text);
    if (SAME_BYTES(figure.question.only, own->list->own.question.only) &&
        figure.question.name == own->list->own.question.name)
        return;
    /* Its worker stays, since that holds the code. */
    own->list->own.question = figure.question;
    figure_view_rewind(own->list);
}

static void focus_list(const struct source_page *own)
{
    gtk_widget_grab_focus(own->list->surface);
}

static void ask_for_first_row(struct source_page *own, const char *table)
{
    own->asked_roots = own->desk->roots;
    asker_ask(&own->asker,
              &(struct question){ASK_TABLE, 0, own->desk->ranks, .count = 1,
                                 .name = kept_text(table), .roots = own->asked_roots},
              AT_ONCE);
}

static void show_fault(struct source_page *own, const struct table *page)
{
    g_autofree char *file = g_path_get_basename(cell_text(page, 0, "file"));
    bool has_file = table_cell(page, 0, "file").type;
    g_autofree char *text = g_strconcat(has_file ? file : "", has_file ? ": " : "",
                                        cell_text(page, 0, "message"), NULL);
    label_set(own->faults, text);
    gtk_widget_set_visible(own->notice, table_row_count(page) &&
                                            !g_str_equal(cell_text(page, 0, "severity"), "note"));
}

/* First the worst fault, and then the hottest line, which the source begins with. */
static void hear(void *data, enum frame_type type, GVariant *values)
{
    struct source_page *own = data;
    CLEANUP(table_release) struct table page = {0};
    if (type != FRAME_ANSWER)
        return;
    get_table(values, "page", &page);
    if (g_str_equal(own->asker.sent.name, "source_faults")) {
        show_fault(own, &page);
        ask_for_first_row(own, "source_lines");
        return;
    }
    struct target hottest = target_of_row(&page, 0);
    asker_cancel(&own->asker);
    if (gtk_widget_get_mapped(own->menu) && !own->list->own.has_choice)
        desk_go(own->desk, &hottest);
}

static void follow_roots(GtkWidget *page)
{
    struct source_page *own = g_object_get_data(G_OBJECT(page), "structure");
    if (own->asked_roots != own->desk->roots)
        ask_for_first_row(own, "source_faults");
}

static void show_faults(const struct source_page *own)
{
    gtk_drop_down_set_selected(GTK_DROP_DOWN(own->menu), G_N_ELEMENTS(tables) - 1);
}

static void release(void *data)
{
    struct source_page *own = data;
    asker_cancel(&own->asker);
    g_object_unref(own->desk);
    g_free(own);
}

GtkWidget *source_page_new(struct shell *shell)
{
    RanktapeDesk *desk = shell->desk;
    GtkStringList *titles = gtk_string_list_new(NULL);
    for (size_t at = 0; at < G_N_ELEMENTS(tables); at++)
        gtk_string_list_append(titles, tables[at].title);
    struct source_page *own = g_new(struct source_page, 1);
    *own = (struct source_page){
        g_object_ref(desk),
        figure_view_new(desk, desk->session, figure_of_kind(&table_figure), false),
        named(gtk_drop_down_new(G_LIST_MODEL(titles), NULL), "What to list"),
        named(g_object_new(GTK_TYPE_CHECK_BUTTON, "label", "Hot only", "active", TRUE, NULL),
              "Only what takes at least 0.5% of the sampled time"),
        expanded(named(g_object_new(GTK_TYPE_SEARCH_ENTRY, "placeholder-text",
                                    "A procedure, call, loop or variable", NULL),
                       "Search all the code (/)")),
        .faults = expanded(label_new("", NULL)),
        .asker = {desk->session, hear, own}};
    own->notice =
        ROW("notice slim", own->faults, button_new("List all", NULL, G_CALLBACK(show_faults), own));
    gtk_widget_set_visible(own->notice, false);
    shell->run.mains[PAGE_SOURCE] = own->list->surface;
    shell->run.source_search = own->search;
    GtkWidget *source = source_view_new(desk, false),
              *bar = ROW("toolbar slim", own->menu, own->hot, own->search);
    GtkWidget *page =
        paned_new(GTK_ORIENTATION_HORIZONTAL, COLUMN(NULL, bar, own->notice, own->list->widget),
                  source, source, "structure_source", SOURCE_PX);
    widget_own(page, "structure", own, release);
    g_signal_connect_swapped(own->menu, "notify::selected", G_CALLBACK(show_table), own);
    g_signal_connect_swapped(own->hot, "toggled", G_CALLBACK(show_table), own);
    g_signal_connect_swapped(own->search, "search-changed", G_CALLBACK(show_table), own);
    g_signal_connect_swapped(own->search, "activate", G_CALLBACK(focus_list), own);
    g_signal_connect_object(desk, "changed", G_CALLBACK(follow_roots), page, G_CONNECT_SWAPPED);
    show_table(own);
    ask_for_first_row(own, "source_faults");
    return page;
}
