#include "viewer/window/shell.h"

#include "viewer/desk/saved.h"
#include "viewer/window/application.h"
#include "viewer/window/transport.h"

/* GTK shrinks a window that is larger than its screen. */
enum {
    USUAL_WIDTH_PX = 1280,
    USUAL_HEIGHT_PX = 720,
};

/* The one that last had the keyboard. */
static struct shell *front;

static struct shell *shell_of(void *window)
{
    return g_object_get_data(window, "shell");
}

void shell_dismiss_notice(struct shell *shell)
{
    g_autoptr(AdwToast) toast = g_object_steal_data(G_OBJECT(shell->toasts), "toast");
    if (toast)
        adw_toast_dismiss(toast);
}

void shell_notice(struct shell *shell, const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1), *markup = g_markup_escape_text(valid, -1);
    AdwToast *toast = adw_toast_new(markup);
    shell_dismiss_notice(shell);
    adw_toast_overlay_add_toast(
        ADW_TOAST_OVERLAY(shell->toasts),
        widget_own(shell->toasts, "toast", g_object_ref(toast), g_object_unref));
}

static void leave_run(struct shell *shell)
{
    export_cancel(shell);
    if (shell->opening)
        g_signal_handlers_disconnect_by_data(shell->opening, shell);
    g_clear_object(&shell->opening);
    if (!shell->desk)
        return;
    timeline_page_save(shell);
    g_signal_handlers_disconnect_by_data(shell->desk, shell);
    g_signal_handlers_disconnect_by_data(shell->run.stack, shell);
    gtk_window_set_focus(GTK_WINDOW(shell->window), NULL);
    adw_toast_overlay_set_child(ADW_TOAST_OVERLAY(shell->toasts), NULL);
    shell->run = (struct run_widgets){0};
    g_clear_object(&shell->desk);
}

static void show_plain(struct shell *shell, GtkWidget *page)
{
    GtkWidget *header = adw_header_bar_new();
    gtk_widget_add_css_class(header, "flat");
    gtk_window_set_title(GTK_WINDOW(shell->window), "Ranktape");
    adw_toast_overlay_set_child(ADW_TOAST_OVERLAY(shell->toasts), COLUMN(NULL, header, page));
}

void shell_show_start(struct shell *shell, const char *trouble)
{
    g_autofree char *kept = g_strdup(trouble);
    leave_run(shell);
    show_plain(shell, start_page_new(shell, kept));
}

void shell_show_record(struct shell *shell)
{
    leave_run(shell);
    show_plain(shell, record_page_new(shell));
}

static void follow_opening(struct shell *shell)
{
    g_autoptr(RanktapeSession) session = g_object_ref(shell->opening);
    bool is_given = shell->arguments == shell->given;
    if (session->state == SESSION_OPENING)
        return;
    if (session->state == SESSION_CLOSED) {
        if (is_given)
            application_fail(session->trouble);
        shell_show_start(shell, session->trouble);
        return;
    }
    g_autoptr(GError) error = NULL;
    g_autoptr(RanktapeDesk) desk = desk_new(session, shell->arguments, &error);
    RanktapeSession *other =
        shell->arguments->compared && !error
            ? arguments_open(shell->arguments, shell->arguments->compared, &error)
            : NULL;
    if (other)
        desk_compare(desk, other);
    g_autofree char *location = session_location(session);
    saved_add_recent_run(location);
    shell_show_desk(shell, desk, (enum page)shell->arguments->page);
    if (error || session->trouble)
        shell_notice(shell, error ? error->message : session->trouble);
    if (shell->arguments->figure && shell->run.statistics_list)
        statistics_page_show(shell, shell->arguments->figure);
    application_take_run(shell);
}

void shell_take_session(struct shell *shell, RanktapeSession *session,
                        const struct arguments *arguments)
{
    leave_run(shell);
    shell->opening = session;
    shell->arguments = arguments;
    g_signal_connect_swapped(session, "changed", G_CALLBACK(follow_opening), shell);
    if (session->state == SESSION_OPENING)
        show_plain(shell, opening_page_new(shell));
    follow_opening(shell);
}

void shell_open(struct shell *shell, const char *location)
{
    /* What narrows or colours the first run is not meant for another. */
    static struct arguments plain;
    plain = (struct arguments){.roots = shell->given->roots,
                               shell->given->scripts,
                               .style = -1,
                               USUAL_LOOK,
                               .link = shell->given->link};
    g_autoptr(GError) error = NULL;
    RanktapeSession *session = arguments_open(&plain, location, &error);
    if (session)
        shell_take_session(shell, session, &plain);
    else if (shell->desk)
        shell_notice(shell, error->message);
    else
        shell_show_start(shell, error->message);
}

enum page shell_page(const struct shell *shell)
{
    enum page page = 0;
    while (page + 1 < PAGES &&
           shell->run.holders[page] != gtk_stack_get_visible_child(GTK_STACK(shell->run.stack)))
        page++;
    return page;
}

static void build_page(struct shell *shell)
{
    static GtkWidget *(*const builders[PAGES])(struct shell *) = {overview_page_new,
                                                                  timeline_page_new,
                                                                  statistics_page_new,
                                                                  loops_page_new,
                                                                  compare_page_new,
                                                                  [PAGE_PROBLEMS] =
                                                                      problems_page_new,
                                                                  [PAGE_SOURCE] = source_page_new};
    enum page page = shell_page(shell);
    if (!adw_bin_get_child(ADW_BIN(shell->run.holders[page])))
        adw_bin_set_child(ADW_BIN(shell->run.holders[page]), builders[page](shell));
    gtk_window_set_focus(GTK_WINDOW(shell->window), shell->run.mains[page]);
}

void shell_show_page(struct shell *shell, enum page page)
{
    gtk_stack_set_visible_child(GTK_STACK(shell->run.stack), shell->run.holders[page]);
}

static void on_reveal(struct shell *shell, enum reveal what)
{
    if (shell != front)
        return;
    enum page page = shell_page(shell);
    if (what & (REVEAL_TIMELINE | REVEAL_VIEW) &&
        (page == PAGE_OVERVIEW || page == PAGE_LOOPS || page == PAGE_PROBLEMS))
        shell_show_page(shell, PAGE_TIMELINE);
    if (what & (REVEAL_EVENT | REVEAL_LOOP) && page == PAGE_OVERVIEW)
        shell_show_page(shell, PAGE_TIMELINE);
    if (what & (REVEAL_EVENT | REVEAL_LOOP) && shell->run.side)
        timeline_page_show_side(shell, what & REVEAL_LOOP ? SIDE_LOOP : SIDE_EVENT);
    if (what & REVEAL_VIEW && page == PAGE_STATISTICS)
        statistics_page_show(shell, "histogram");
    if (what & REVEAL_SOURCE)
        page_show_source(shell, true);
}

static void on_notice(struct shell *shell, const char *text)
{
    if (shell == front)
        shell_notice(shell, text);
}

static void refresh(struct shell *shell)
{
    const RanktapeSession *session = shell->desk->session;
    g_autofree char *subtitle = words_of_outline(session->outline, shell->desk->ranks);
    adw_window_title_set_subtitle(ADW_WINDOW_TITLE(shell->run.title), subtitle);
    g_autofree char *opening =
        g_strdup_printf(session->stage ? "Opening again: %s, %.0f%%" : "Opening again…",
                        session->stage, 100 * session->fraction);
    const char *words = session->state == SESSION_OPENING ? opening
                        : session->trouble                ? session->trouble
                                                          : get_text(session->outline, "warning");
    g_autofree char *line = g_strndup(words, strcspn(words, "\n"));
    if (!g_str_equal(line, gtk_label_get_text(GTK_LABEL(shell->run.banner_text))))
        gtk_widget_set_tooltip_text(shell->run.banner_text, words);
    label_set(shell->run.banner_text, line);
    gtk_widget_set_visible(shell->run.banner, *words);
    gtk_widget_set_visible(shell->run.reconnect, session->state == SESSION_CLOSED);
}

static void search_on(struct shell *shell, enum direction direction)
{
    shell->desk->search = kept_text(gtk_editable_get_text(GTK_EDITABLE(shell->run.search)));
    desk_search(shell->desk, direction);
}

static void search_next(struct shell *shell)
{
    search_on(shell, FORWARD);
}

static void search_previous(struct shell *shell)
{
    search_on(shell, BACKWARD);
}

static void apply_filter(struct shell *shell)
{
    g_autofree char *filter =
        g_strstrip(g_strdup(gtk_editable_get_text(GTK_EDITABLE(shell->run.filter))));
    desk_filter(shell->desk, filter);
}

static GtkWidget *new_search_bar(struct shell *shell)
{
    struct run_widgets *run = &shell->run;
    run->search = entry_new("Search", "A call, function, region or file:line");
    run->filter = entry_new("Filter the ranks", "Only these ranks, or hosts: 0-3,8");
    gtk_editable_set_text(GTK_EDITABLE(run->filter), shell->desk->ranks ? shell->desk->ranks : "");
    gtk_entry_set_icon_from_icon_name(GTK_ENTRY(run->search), GTK_ENTRY_ICON_PRIMARY,
                                      "edit-find-symbolic");
    g_signal_connect_swapped(run->search, "activate", G_CALLBACK(search_next), shell);
    g_signal_connect_swapped(run->filter, "activate", G_CALLBACK(apply_filter), shell);
    run->search_bar =
        ROW("toolbar slim", run->search,
            button_new("Previous (Shift+N)", "go-up-symbolic", G_CALLBACK(search_previous), shell),
            button_new("Next (N)", "go-down-symbolic", G_CALLBACK(search_next), shell),
            expanded(label_new("", NULL)), run->filter, actions_button("clear"));
    gtk_widget_set_visible(run->search_bar, false);
    return run->search_bar;
}

static GtkWidget *new_header(struct shell *shell, const char *title)
{
    AdwHeaderBar *header = ADW_HEADER_BAR(adw_header_bar_new());
    shell->run.title = adw_window_title_new(title, "");
    adw_header_bar_set_title_widget(
        header, g_object_new(GTK_TYPE_STACK_SWITCHER, "stack", shell->run.stack, NULL));
    adw_header_bar_pack_start(header, actions_button("start"));
    adw_header_bar_pack_start(header, shell->run.title);
    adw_header_bar_pack_end(header, actions_menu());
    adw_header_bar_pack_end(header, actions_button("export"));
    adw_header_bar_pack_end(header, actions_button("search"));
    return GTK_WIDGET(header);
}

void shell_show_desk(struct shell *shell, RanktapeDesk *desk, enum page page)
{
    g_object_ref(desk);
    leave_run(shell);
    shell->desk = desk;
    struct run_widgets *run = &shell->run;
    run->stack = g_object_new(GTK_TYPE_STACK, "hhomogeneous", FALSE, "vhomogeneous", FALSE,
                              "vexpand", TRUE, NULL);
    for (int at = 0; at < PAGES; at++)
        gtk_stack_add_titled(GTK_STACK(run->stack), run->holders[at] = adw_bin_new(),
                             page_choices[at].name, page_choices[at].title);
    run->banner_text = expanded(label_new("", NULL));
    run->reconnect = g_object_new(GTK_TYPE_BUTTON, "label", "Reconnect (F5)", "action-name",
                                  "shell.reconnect", NULL);
    run->banner = ROW("notice slim", run->banner_text, run->reconnect);
    const char *title = get_text(desk->session->outline, "title");
    g_autofree char *window_title = g_strconcat(title, " – Ranktape", NULL);
    gtk_window_set_title(GTK_WINDOW(shell->window), window_title);
    adw_toast_overlay_set_child(ADW_TOAST_OVERLAY(shell->toasts),
                                COLUMN(NULL, new_header(shell, title), run->banner,
                                       new_search_bar(shell), run->stack,
                                       line_new(GTK_ORIENTATION_HORIZONTAL), transport_new(desk)));
    shell_show_page(shell, page);
    build_page(shell);
    g_signal_connect_swapped(run->stack, "notify::visible-child", G_CALLBACK(build_page), shell);
    g_signal_connect_swapped(desk, "changed", G_CALLBACK(refresh), shell);
    g_signal_connect_swapped(desk, "reveal", G_CALLBACK(on_reveal), shell);
    g_signal_connect_swapped(desk, "notice", G_CALLBACK(on_notice), shell);
    desk_changed(desk);
}

static void come_to_front(GtkWindow *window)
{
    front = gtk_window_is_active(window) ? shell_of(window) : front;
}

static gboolean on_close(GtkWindow *window)
{
    struct shell *shell = shell_of(window);
    int width_px, height_px;
    gtk_window_get_default_size(window, &width_px, &height_px);
    if (!shell->given->width_px) {
        saved_set_number("width", width_px);
        saved_set_number("height", height_px);
    }
    leave_run(shell);
    widget_own(shell->window, "chooser", NULL, NULL);
    front = front == shell ? NULL : front;
    return FALSE;
}

struct shell *shell_new(const struct arguments *arguments)
{
    struct shell *shell = front = g_new0(struct shell, 1);
    shell->given = shell->arguments = arguments;
    shell->toasts = adw_toast_overlay_new();
    shell->window =
        g_object_new(ADW_TYPE_WINDOW, "content", shell->toasts, "icon-name", "ranktape", NULL);
    widget_own(shell->window, "shell", shell, g_free);
    gtk_window_set_default_size(
        GTK_WINDOW(shell->window),
        arguments->width_px ? arguments->width_px : saved_number("width", USUAL_WIDTH_PX),
        arguments->height_px ? arguments->height_px : saved_number("height", USUAL_HEIGHT_PX));
    g_signal_connect(shell->window, "notify::is-active", G_CALLBACK(come_to_front), NULL);
    g_signal_connect(shell->window, "close-request", G_CALLBACK(on_close), NULL);
    actions_attach(shell);
    application_add_window(shell);
    return shell;
}
