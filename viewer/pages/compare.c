/* Two runs, or a run and its replay, side by side on one scale of time. */
#include "viewer/window/chart_view.h"
#include "viewer/window/figure_view.h"
#include "viewer/window/shell.h"

enum {
    TIMELINE_PX = 250,
};

struct half {
    GtkWidget *holder;
    RanktapeSession *session; /* NULL while it shows a message */
    struct chart_view *chart;
    struct figure_view *figure;
};

struct comparison {
    struct shell *shell;
    RanktapeDesk *desk;
    struct half halves[2];
    GtkWidget *message;
    GtkWidget *tables;
    GtkWidget *location;
    GtkWidget *network;
    GtkWidget *faster;
    GtkWidget *function;
    GtkWidget *balanced;
    struct asker asker;
};

static struct figure chosen_figure(const struct comparison *own)
{
    struct figure figure = figure_of_kind(&table_figure);
    figure.question.name =
        kept_text(cell_text(&own->desk->session->tables,
                            gtk_drop_down_get_selected(GTK_DROP_DOWN(own->tables)), "name"));
    return figure;
}

static void show_table(const struct comparison *own)
{
    for (int at = 0; at < 2; at++) {
        if (own->halves[at].session)
            figure_view_show(own->halves[at].figure, chosen_figure(own));
    }
}

static void fill_half(struct comparison *own, struct half *half, RanktapeSession *session)
{
    half->session = session;
    if (!session) {
        adw_bin_set_child(ADW_BIN(half->holder), own->message);
        return;
    }
    half->chart = chart_view_new(own->desk, session, (struct look){.shows = SHOW_MESSAGES}, false);
    half->figure = figure_view_new(own->desk, session, chosen_figure(own), true);
    g_autofree char *about = words_of_outline(session->outline, NULL),
                    *location = session_location(session);
    GtkWidget *title = spaced(ROW(NULL, label_new(get_text(session->outline, "title"), "heading"),
                                  label_new(about, "dim-label")),
                              8, 6);
    g_autofree char *tooltip = g_utf8_make_valid(location, -1);
    gtk_widget_set_tooltip_text(title, tooltip);
    GtkWidget *upper = COLUMN(NULL, title, half->chart->surface);
    adw_bin_set_child(ADW_BIN(half->holder),
                      paned_new(GTK_ORIENTATION_VERTICAL, upper, half->figure->widget, upper,
                                "compare_timeline", TIMELINE_PX));
}

static void refresh(GtkWidget *page)
{
    struct comparison *own = g_object_get_data(G_OBJECT(page), "comparison");
    RanktapeSession *other = own->desk->other,
                    *shown = other && other->state == SESSION_OPEN && !own->asker.is_waiting ? other
                                                                                             : NULL;
    const char *stage = own->asker.is_waiting ? own->asker.stage : other ? other->stage : NULL;
    g_autofree char *progress = g_strdup_printf(
        stage ? "Working: %s, %.0f%%" : "Working…", stage,
        100 * (own->asker.is_waiting || !other ? own->asker.fraction : other->fraction));
    label_set(
        own->message,
        own->asker.is_waiting || (other && other->state == SESSION_OPENING) ? progress
        : other
            ? other->trouble
            : "Open another run, or replay this one\non another network or with faster computing.");
    if (shown != own->halves[1].session)
        fill_half(own, &own->halves[1], shown);
    if (shown) {
        own->halves[1].chart->pane.look = own->halves[0].chart->pane.look;
        gtk_widget_queue_draw(own->halves[1].chart->surface);
    }
}

static void compare_with(void *data, const char *location)
{
    struct comparison *own = data;
    g_autoptr(GError) error = NULL;
    RanktapeSession *other = arguments_open(own->desk->arguments, location, &error);
    if (other)
        desk_compare(own->desk, other);
    else
        desk_notice(own->desk, "%s", error->message);
}

static const char *typed(GtkWidget *entry)
{
    g_autofree char *text = g_strstrip(g_strdup(gtk_editable_get_text(GTK_EDITABLE(entry))));
    return kept_text(text);
}

static void open_typed(struct comparison *own)
{
    if (typed(own->location))
        compare_with(own, typed(own->location));
}

static void browse(struct comparison *own)
{
    choose_file(own->shell->window, GTK_FILE_CHOOSER_ACTION_SELECT_FOLDER,
                "Compare with a recording", NULL, compare_with, own);
}

static void replay(struct comparison *own)
{
    asker_ask_anew(&own->asker,
                   &(struct question){
                       ASK_PREDICTION,
                       .what_if = {typed(own->network), typed(own->function), typed(own->faster),
                                   gtk_check_button_get_active(GTK_CHECK_BUTTON(own->balanced))}});
    desk_changed(own->desk);
}

static void hear(void *data, enum frame_type type, GVariant *values)
{
    struct comparison *own = data;
    g_autofree char *location =
        location_join(own->desk->session->host, get_raw_text(values, "path"));
    if (type == FRAME_ANSWER)
        compare_with(own, location);
    if (type == FRAME_FAILURE)
        desk_notice(own->desk, "%s", get_text(values, "message"));
    if (type != FRAME_PROGRESS)
        asker_cancel(&own->asker);
    desk_changed(own->desk);
}

static GtkWidget *new_bar(struct comparison *own)
{
    GtkStringList *titles = gtk_string_list_new(NULL);
    const struct table *tables = &own->desk->session->tables;
    for (size_t row = 0; row < table_row_count(tables); row++)
        gtk_string_list_take(titles, words_of_name(cell_text(tables, row, "name")));
    own->tables = named(gtk_drop_down_new(G_LIST_MODEL(titles), NULL), "The table under each run");
    own->location = entry_new("Another run: a path, or host:path", "Another run's path");
    own->network =
        entry_new("The network: ideal, measured, or such as 2us,10GB/s", "Network: ideal");
    own->faster = entry_new("How many times as fast the computing is", "Times as fast");
    own->function = entry_new("Only this function or region", "In function");
    own->balanced = gtk_check_button_new_with_label("Balanced");
    g_signal_connect_swapped(own->tables, "notify::selected", G_CALLBACK(show_table), own);
    g_signal_connect_swapped(own->location, "activate", G_CALLBACK(open_typed), own);
    GtkWidget *entries[] = {own->network, own->faster, own->function};
    for (size_t at = 0; at < G_N_ELEMENTS(entries); at++)
        g_signal_connect_swapped(entries[at], "activate", G_CALLBACK(replay), own);
    GtkWidget *button = button_new("Replay", NULL, G_CALLBACK(replay), own);
    gtk_widget_add_css_class(button, "suggested-action");
    return spaced(ROW("toolbar slim", own->tables, expanded(label_new("", NULL)), own->location,
                      button_new("Choose a recording", "folder-symbolic", G_CALLBACK(browse), own),
                      label_new("or what if", "dim-label"), own->network, own->faster,
                      own->function, own->balanced, button),
                  6, 2);
}

static void release(void *data)
{
    struct comparison *own = data;
    asker_cancel(&own->asker);
    g_object_unref(own->message);
    g_object_unref(own->desk);
    g_free(own);
}

GtkWidget *compare_page_new(struct shell *shell)
{
    struct comparison *own = g_new(struct comparison, 1);
    *own = (struct comparison){shell,
                               g_object_ref(shell->desk),
                               {{adw_bin_new()}, {adw_bin_new()}},
                               g_object_ref_sink(label_new("", "dim-label")),
                               .asker = {shell->desk->session, hear, own}};
    g_object_set(own->message, "xalign", 0.5F, "justify", GTK_JUSTIFY_CENTER, "wrap", TRUE,
                 "ellipsize", PANGO_ELLIPSIZE_NONE, NULL);
    GtkWidget *halves = ROW(NULL, own->halves[0].holder, own->halves[1].holder);
    g_object_set(halves, "homogeneous", TRUE, "spacing", 6, "vexpand", TRUE, NULL);
    GtkWidget *page = COLUMN(NULL, new_bar(own), halves);
    widget_own(page, "comparison", own, release);
    fill_half(own, &own->halves[0], own->desk->session);
    fill_half(own, &own->halves[1], NULL);
    shell->run.mains[PAGE_COMPARE] = own->halves[0].chart->surface;
    g_signal_connect_object(own->desk, "changed", G_CALLBACK(refresh), page, G_CONNECT_SWAPPED);
    refresh(page);
    return page;
}
