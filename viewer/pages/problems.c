/* What trace-check finds, under its filters and beside the source. */
#include "viewer/window/figure_view.h"
#include "viewer/window/shell.h"
#include "viewer/window/source_view.h"

enum {
    SOURCE_PX = 560,
};

struct problems_page {
    RanktapeDesk *desk;
    struct figure_view *list;
    GtkWidget *severity;
    GtkWidget *state;
    GtkWidget *kind;
    GtkWidget *text;
    GPtrArray *kinds; /* interned, as in that menu */
    struct asker asker;
};

static const struct choice severities[] = {
    {NULL, "Any severity"}, {"error", "Errors"}, {"warning", "Warnings"}, {0}};
static const struct choice states[] = {{NULL, "Any state"},
                                       {"open", "New or not fixed"},
                                       {"new", "New"},
                                       {"not fixed", "Not fixed"},
                                       {"fixed", "Fixed"},
                                       {"suppressed", "Suppressed"},
                                       {0}};

static guint chosen_in(GtkWidget *menu)
{
    return gtk_drop_down_get_selected(GTK_DROP_DOWN(menu));
}

static void apply_filters(GtkWidget *page)
{
    struct problems_page *own = g_object_get_data(G_OBJECT(page), "problems");
    struct question *question = &own->list->own.question;
    g_autofree char *text = g_strstrip(g_strdup(gtk_editable_get_text(GTK_EDITABLE(own->text))));
    question->only.severity = kept_text(severities[chosen_in(own->severity)].name);
    question->only.state = kept_text(states[chosen_in(own->state)].name);
    question->only.kind = own->kinds->pdata[chosen_in(own->kind)];
    question->only.text = kept_text(text);
    question->roots = own->desk->roots;
    gtk_widget_queue_draw(own->list->surface);
}

/* The first answer fills the menu of kinds, and says which line to begin with. */
static void hear(void *data, enum frame_type type, GVariant *values)
{
    struct problems_page *own = data;
    CLEANUP(table_release) struct table kinds = {0};
    CLEANUP(table_release) struct table page = {0};
    if (type != FRAME_ANSWER)
        return;
    get_table(values, "kinds", &kinds);
    get_table(values, "page", &page);
    GtkStringList *titles = GTK_STRING_LIST(gtk_drop_down_get_model(GTK_DROP_DOWN(own->kind)));
    for (size_t row = 0; row < table_row_count(&kinds); row++) {
        g_ptr_array_add(own->kinds, (char *)kept_text(cell_text(&kinds, row, "text")));
        gtk_string_list_take(titles, words_of_name(cell_text(&kinds, row, "text")));
    }
    asker_cancel(&own->asker);
    if (gtk_widget_get_mapped(own->text) && !g_str_equal(cell_text(&page, 0, "state"), "fixed"))
        desk_go(own->desk, &(struct target){.file = kept_text(cell_text(&page, 0, "file")),
                                            table_cell(&page, 0, "line").number});
}

static GtkWidget *new_menu(const struct choice *choices, const char *name)
{
    GtkStringList *titles = gtk_string_list_new(NULL);
    for (; choices->title; choices++)
        gtk_string_list_append(titles, choices->title);
    return named(gtk_drop_down_new(G_LIST_MODEL(titles), NULL), name);
}

static void release(void *data)
{
    struct problems_page *own = data;
    asker_cancel(&own->asker);
    g_ptr_array_unref(own->kinds);
    g_object_unref(own->desk);
    g_free(own);
}

GtkWidget *problems_page_new(struct shell *shell)
{
    RanktapeDesk *desk = shell->desk;
    struct problems_page *own = g_new(struct problems_page, 1);
    *own = (struct problems_page){
        g_object_ref(desk),
        figure_view_new(desk, desk->session, figure_of_kind(&problems_figure), false),
        new_menu(severities, "Only this severity"),
        new_menu(states, "Only this state"),
        new_menu((struct choice[]){{NULL, "Any kind"}, {0}}, "Only this kind"),
        expanded(entry_new("Only problems that mention this", "A word, function or file")),
        g_ptr_array_new(),
        {desk->session, hear, own}};
    g_ptr_array_add(own->kinds, NULL);
    own->list->own.question.roots = desk->roots;
    shell->run.mains[PAGE_PROBLEMS] = own->list->surface;
    GtkWidget *source = source_view_new(desk, false),
              *bar = ROW("toolbar slim", own->severity, own->state, own->kind, own->text);
    GtkWidget *page = paned_new(GTK_ORIENTATION_HORIZONTAL, COLUMN(NULL, bar, own->list->widget),
                                source, source, "problem_source", SOURCE_PX);
    widget_own(page, "problems", own, release);
    GtkWidget *menus[] = {own->severity, own->state, own->kind};
    for (size_t at = 0; at < G_N_ELEMENTS(menus); at++)
        g_signal_connect_object(menus[at], "notify::selected", G_CALLBACK(apply_filters), page,
                                G_CONNECT_SWAPPED);
    g_signal_connect_object(own->text, "changed", G_CALLBACK(apply_filters), page,
                            G_CONNECT_SWAPPED);
    g_signal_connect_object(desk, "changed", G_CALLBACK(apply_filters), page, G_CONNECT_SWAPPED);
    asker_ask(&own->asker, &(struct question){ASK_PROBLEMS, 0, desk->ranks}, AT_ONCE);
    return page;
}
