#include "viewer/window/source_view.h"

#include "viewer/desk/saved.h"

#include <gtksourceview/gtksource.h>

enum {
    HEAT_LEVELS = 4,
    TIME_GUTTER_PX = 64,
};

struct source_view {
    GtkWidget *widget;
    RanktapeDesk *desk;
    GtkWidget *title;
    GtkWidget *notice;
    GtkWidget *doubt;
    GtkWidget *root;
    GtkSourceView *text;
    GtkTextBuffer *buffer;
    GtkTextTag *heat[HEAT_LEVELS];
    GtkTextTag *current;
    struct int_map times_ns; /* by line */

    struct asker asker;
    const char *known_path;
    const char *shown_file;
    int64_t lines[2]; /* the first and the last that are marked */
    bool is_marked;

    bool is_of_loop;
    struct asker loop_asker;
    const char *loop_file;
    int64_t loop_lines[2];
    const char *seen_file; /* the desk's, when the loop came */
    int64_t seen_line;
};

/* Line by line: GTK 4.8 draws a line without its tags if none starts or ends within it. */
static void tag_lines(struct source_view *view, GtkTextTag *tag, int64_t first, int64_t last)
{
    last = MIN(last, gtk_text_buffer_get_line_count(view->buffer));
    for (int64_t line = MAX(first, 1); line <= last; line++) {
        GtkTextIter start, end;
        gtk_text_buffer_get_iter_at_line(view->buffer, &start, (int)line - 1);
        end = start;
        if (!gtk_text_iter_ends_line(&end))
            gtk_text_iter_forward_to_line_end(&end);
        gtk_text_buffer_apply_tag(view->buffer, tag, &start, &end);
    }
}

static void remove_tag(struct source_view *view, GtkTextTag *tag)
{
    GtkTextIter start, end;
    gtk_text_buffer_get_bounds(view->buffer, &start, &end);
    gtk_text_buffer_remove_tag(view->buffer, tag, &start, &end);
}

static void scroll_to_lines(const struct source_view *view)
{
    gtk_text_view_scroll_to_mark(GTK_TEXT_VIEW(view->text),
                                 gtk_text_buffer_get_insert(view->buffer), 0, true, 1,
                                 view->lines[1] > view->lines[0] ? 0.15 : 0.4);
}

static void mark_lines(struct source_view *view, int64_t first, int64_t last)
{
    if (view->is_marked && first == view->lines[0] && last == view->lines[1])
        return;
    view->is_marked = true;
    remove_tag(view, view->current);
    tag_lines(view, view->current, view->lines[0] = first, view->lines[1] = last);
    GtkTextIter start;
    gtk_text_buffer_get_iter_at_line(view->buffer, &start, (int)CLAMP(first - 1, 0, INT_MAX));
    gtk_text_buffer_place_cursor(view->buffer, &start);
    scroll_to_lines(view);
}

static void refresh(GtkWidget *widget)
{
    struct source_view *view = g_object_get_data(G_OBJECT(widget), "source");
    const RanktapeDesk *desk = view->desk;
    if (!gtk_widget_get_mapped(widget))
        return;
    if (view->is_of_loop)
        asker_ask(&view->loop_asker,
                  &(struct question){ASK_LOOP, .name = desk->loop, desk->loop_module}, AT_ONCE);
    bool shows_loop =
        view->is_of_loop &&
        (desk->followed_rank || (desk->file == view->seen_file && desk->line == view->seen_line));
    const char *file = shows_loop ? view->loop_file : desk->file;
    int64_t first = shows_loop ? view->loop_lines[0] : desk->line,
            last = shows_loop ? view->loop_lines[1] : first;
    const struct question *asked = &view->asker.wanted;
    /* An answer leaves out the text that its question said was shown. */
    bool claims_old_text = !asker_is_settled(&view->asker) && asked->name != view->known_path;
    if ((file || (shows_loop && view->loop_asker.has_heard && !view->loop_asker.failure)) &&
        (!view->asker.has_question || claims_old_text || asked->path != file ||
         asked->roots != desk->roots || asked->ranks != desk->ranks))
        asker_ask(&view->asker,
                  &(struct question){ASK_SOURCE, 0, desk->ranks, .line = first,
                                     .name = view->known_path, file, .roots = desk->roots},
                  AT_ONCE);
    if (file && file == view->shown_file)
        mark_lines(view, first, last);
    bool follows = !shows_loop && desk->followed_rank;
    g_autofree char *title = g_strconcat(
        view->known_path           ? view->known_path
        : view->is_of_loop || file ? "Source"
                                   : "Play the tape or click an event to see its source",
        follows ? "  ·  following rank " : NULL, desk->followed_rank, NULL);
    label_set(view->title, title);
}

static void take_times(struct source_view *view, GVariant *values)
{
    CLEANUP(table_release) struct table times = {0};
    get_table(values, "times", &times);
    int_map_clear(&view->times_ns);
    int64_t most_ns = 1;
    for (size_t row = 0; row < table_row_count(&times); row++) {
        int64_t *time_ns =
            &int_map_get(&view->times_ns, (uint32_t)table_cell(&times, row, "line").number)->first;
        *time_ns += CLAMP(table_cell(&times, row, "time").number, 0, INT64_MAX >> 24);
        most_ns = MAX(most_ns, *time_ns);
    }
    for (int level = 0; level < HEAT_LEVELS; level++)
        remove_tag(view, view->heat[level]);
    for (const struct int_map_entry *line = NULL; (line = int_map_next(&view->times_ns, line));) {
        int level = HEAT_LEVELS - 1;
        for (int64_t time_ns = line->first; level >= 0 && 2 * time_ns < most_ns; time_ns *= 3)
            level--;
        if (level >= 0)
            tag_lines(view, view->heat[level], (int64_t)int_map_key(line),
                      (int64_t)int_map_key(line));
    }
    gtk_widget_queue_draw(GTK_WIDGET(gtk_source_view_get_gutter(view->text, GTK_TEXT_WINDOW_LEFT)));
}

static void hear_source(void *data, enum frame_type type, GVariant *values)
{
    struct source_view *view = data;
    if (type == FRAME_PROGRESS)
        return;
    const char *path = kept_text(get_text(values, "path")),
               *doubt = get_text(values, path ? "doubt" : "message");
    if (!path || path != view->asker.sent.name) {
        gtk_source_buffer_set_language(
            GTK_SOURCE_BUFFER(view->buffer),
            path ? gtk_source_language_manager_guess_language(
                       gtk_source_language_manager_get_default(), path, NULL)
                 : NULL);
        gtk_text_buffer_set_text(view->buffer, get_text(values, "text"), -1);
    }
    view->known_path = path;
    view->shown_file = view->asker.sent.path;
    view->is_marked = false;
    take_times(view, values);
    g_autofree char *sentence = words_of_sentence(doubt);
    label_set(view->doubt, sentence);
    gtk_widget_set_tooltip_text(view->doubt, doubt);
    gtk_widget_set_visible(view->notice, *doubt);
    gtk_widget_set_visible(view->root, view->shown_file != NULL);
    refresh(view->widget);
}

static void hear_loop(void *data, enum frame_type type, GVariant *values)
{
    struct source_view *view = data;
    CLEANUP(table_release) struct table loop = {0};
    if (type == FRAME_PROGRESS)
        return;
    get_table(values, "loop", &loop);
    view->loop_file = kept_text(cell_text(&loop, 0, "file"));
    view->loop_lines[0] = table_cell(&loop, 0, "first_line").number;
    view->loop_lines[1] = table_cell(&loop, 0, "last_line").number;
    view->seen_file = view->desk->file;
    view->seen_line = view->desk->line;
    refresh(view->widget);
}

static void query_time(GtkSourceGutterRendererText *renderer, G_GNUC_UNUSED GObject *lines,
                       guint line, const struct source_view *view)
{
    const struct int_map_entry *time = int_map_find(&view->times_ns, line + 1);
    g_autofree char *words =
        words_of_value(value_if(time && time->first, VALUE_TIME, time ? time->first : 0));
    g_autofree char *markup =
        g_markup_printf_escaped("<span color='#%06x'>%s</span>", current_theme()->text, words);
    gtk_source_gutter_renderer_text_set_markup(renderer, markup, -1);
}

static void tint(GtkTextTag *tag, uint32_t colour, uint32_t weight)
{
    struct channels mixed =
        colour_channels(colour_mix(current_theme()->background, colour, weight));
    g_object_set(tag, "paragraph-background-rgba",
                 &(GdkRGBA){mixed.red, mixed.green, mixed.blue, 1}, NULL);
}

static void follow_theme(GtkWidget *widget)
{
    struct source_view *view = g_object_get_data(G_OBJECT(widget), "source");
    const struct theme *theme = current_theme();
    gtk_source_buffer_set_style_scheme(GTK_SOURCE_BUFFER(view->buffer),
                                       gtk_source_style_scheme_manager_get_scheme(
                                           gtk_source_style_scheme_manager_get_default(),
                                           theme == &theme_dark ? "Adwaita-dark" : "Adwaita"));
    tint(view->current, theme->accent, 40);
    for (uint32_t level = 0; level < HEAT_LEVELS; level++)
        tint(view->heat[level], theme->fair, (theme == &theme_dark ? 16 : 26) * (level + 1));
}

static void follow_height(GtkWidget *scroller)
{
    GtkWidget *widget = gtk_widget_get_parent(scroller);
    const struct source_view *view = widget ? g_object_get_data(G_OBJECT(widget), "source") : NULL;
    if (view && view->is_marked)
        scroll_to_lines(view);
}

static void take_root(struct source_view *view)
{
    const char *folder = gtk_editable_get_text(GTK_EDITABLE(view->root));
    if (*folder)
        saved_add_root(view->desk, folder);
    desk_changed(view->desk);
}

static void release(void *data)
{
    struct source_view *view = data;
    asker_cancel(&view->asker);
    asker_cancel(&view->loop_asker);
    int_map_release(&view->times_ns);
    g_object_unref(view->desk);
    g_free(view);
}

/* The marked lines' own tint gives way to their heat, and they are bold instead. */
static GtkWidget *new_text(struct source_view *view)
{
    view->text =
        g_object_new(GTK_SOURCE_TYPE_VIEW, "editable", FALSE, "monospace", TRUE,
                     "show-line-numbers", TRUE, "cursor-visible", FALSE, "left-margin", 6, NULL);
    view->buffer = gtk_text_view_get_buffer(GTK_TEXT_VIEW(view->text));
    gtk_text_buffer_set_enable_undo(view->buffer, false);
    view->current =
        gtk_text_buffer_create_tag(view->buffer, NULL, "weight", PANGO_WEIGHT_BOLD, NULL);
    for (int level = 0; level < HEAT_LEVELS; level++)
        view->heat[level] = gtk_text_buffer_create_tag(view->buffer, NULL, NULL, NULL);
    GtkSourceGutterRenderer *times = g_object_new(GTK_SOURCE_TYPE_GUTTER_RENDERER_TEXT, "xalign",
                                                  1.0F, "width-request", TIME_GUTTER_PX, NULL);

    g_signal_connect(times, "query-data", G_CALLBACK(query_time), view);
    gtk_source_gutter_insert(gtk_source_view_get_gutter(view->text, GTK_TEXT_WINDOW_LEFT), times,
                             -100);
    gtk_accessible_update_property(GTK_ACCESSIBLE(view->text), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                   "Source", -1);
    GtkWidget *scroller = g_object_new(GTK_TYPE_SCROLLED_WINDOW, "child", view->text, "vexpand",
                                       TRUE, "hexpand", TRUE, "width-request", 200, NULL);
    /* GTK measures a long file bit by bit, and a line's place moves until that is done. */
    g_signal_connect_object(gtk_scrolled_window_get_vadjustment(GTK_SCROLLED_WINDOW(scroller)),
                            "notify::upper", G_CALLBACK(follow_height), scroller,
                            G_CONNECT_SWAPPED);
    return scroller;
}

GtkWidget *source_view_new(RanktapeDesk *desk, bool of_loop)
{
    gtk_source_init();
    struct source_view *view = g_new(struct source_view, 1);
    *view = (struct source_view){.desk = g_object_ref(desk),
                                 expanded(label_new("", "dim-label")),
                                 NULL,
                                 expanded(label_new("", NULL)),
                                 entry_new("The folder that holds the source now", "Source folder"),
                                 .asker = {desk->session, hear_source, view},
                                 .is_of_loop = of_loop,
                                 {desk->session, hear_loop, view}};
    gtk_label_set_ellipsize(GTK_LABEL(view->title), PANGO_ELLIPSIZE_START);
    g_object_set(view->doubt, "wrap", TRUE, "wrap-mode", PANGO_WRAP_WORD_CHAR, "lines", 2, NULL);
    view->notice = ROW("notice slim", view->doubt, view->root);
    gtk_widget_set_visible(view->notice, false);
    view->widget =
        COLUMN("source", spaced(ROW(NULL, view->title), 0, 6), view->notice, new_text(view));
    widget_own(view->widget, "source", view, release);
    g_signal_connect_swapped(view->root, "activate", G_CALLBACK(take_root), view);
    g_signal_connect(view->widget, "map", G_CALLBACK(refresh), NULL);
    g_signal_connect_object(desk, "changed", G_CALLBACK(refresh), view->widget, G_CONNECT_SWAPPED);
    g_signal_connect_object(adw_style_manager_get_default(), "notify::dark",
                            G_CALLBACK(follow_theme), view->widget, G_CONNECT_SWAPPED);
    follow_theme(view->widget);
    return view->widget;
}
