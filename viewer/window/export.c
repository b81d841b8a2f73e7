/* Saves a view as a picture, and a table's rows as a file or to the clipboard. */
#include "tools/output.h"
#include "viewer/window/shell.h"
#include "viewer/window/surface.h"

enum {
    MOST_COPIED_ROWS = 10000,
};

struct export
{
    struct shell *shell;
    struct asker asker;
    struct output output;
    char *path; /* NULL for the clipboard */
    GString *copied;
    bool is_cut; /* the table has more rows than are copied */
};

static GtkWidget *focused_view(const struct shell *shell)
{
    GtkWidget *focus = gtk_window_get_focus(GTK_WINDOW(shell->window));
    return focus && (RANKTAPE_IS_SURFACE(focus) || GTK_IS_TEXT_VIEW(focus))
               ? focus
               : shell->run.mains[shell_page(shell)];
}

static void paint_widget(cairo_t *cr, void *widget)
{
    g_autoptr(GdkPaintable) paintable = gtk_widget_paintable_new(widget);
    GtkSnapshot *snapshot = gtk_snapshot_new();
    gdk_paintable_snapshot(paintable, snapshot, gtk_widget_get_width(widget),
                           gtk_widget_get_height(widget));
    g_autoptr(GskRenderNode) node = gtk_snapshot_free_to_node(snapshot);
    if (node)
        gsk_render_node_draw(node, cr);
}

static struct picture describe(const struct shell *shell)
{
    GtkWidget *view = focused_view(shell);
    struct picture picture = {gtk_widget_get_width(view),
                              0,
                              current_theme(),
                              shell->desk->session->outline,
                              shell->desk->ranks,
                              .paint = paint_widget,
                              view};
    if (RANKTAPE_IS_SURFACE(view))
        RANKTAPE_SURFACE(view)->owner->describe(RANKTAPE_SURFACE(view)->data, &picture);
    picture.height_px = gtk_widget_get_height(view) - picture_body_px(&picture);
    return picture;
}

void export_cancel(struct shell *shell)
{
    g_autofree struct export *export = g_steal_pointer(&shell->export);
    if (!export)
        return;
    asker_cancel(&export->asker);
    output_release(&export->output);
    g_string_free(export->copied, true);
    g_free(export->path);
}

static void report(struct shell *shell, const char *path, const GError *error)
{
    g_autofree char *words = g_strconcat("Saved ", path, NULL);
    shell_notice(shell, error ? error->message : path ? words : "Copied");
}

static void hear(void *data, enum frame_type type, GVariant *values)
{
    struct export *export = data;
    size_t size_bytes;
    const char *bytes = get_items(values, "bytes", 1, &size_bytes);
    g_autoptr(GError) error = NULL;
    /* After a lost link it would begin again, and repeat what is written. */
    if (export->asker.serial > 1)
        fail(&error, "The export was cut short, and nothing was saved.");
    else if (type == FRAME_FAILURE)
        fail(&error, "%s", get_text(values, "message"));
    else if (type == FRAME_PROGRESS && !values)
        shell_notice(export->shell, "Exporting…");
    else if (size_bytes && export->path)
        fwrite(bytes, 1, size_bytes, export->output.stream);
    else if (size_bytes)
        g_string_append_len(export->copied, bytes, (gssize)size_bytes);
    if (!error && type != FRAME_ANSWER)
        return;
    g_autofree char *text = g_utf8_make_valid(export->copied->str, (gssize) export->copied->len);
    if (!error && (!export->path || output_finish(&export->output, &error)) && !export->path)
        gdk_clipboard_set_text(gtk_widget_get_clipboard(export->shell->window), text);
    if (!error && export->is_cut)
        shell_notice(export->shell,
                     "Only the first 10,000 rows were copied. An export has them all.");
    else
        report(export->shell, export->path, error);
    export_cancel(export->shell);
}

static void export_rows(struct shell *shell, const char *path, const char *format)
{
    struct picture picture = describe(shell);
    const struct figure *figure = picture.figure;
    struct question question = figure ? figure->answered : (struct question){0};
    if (question.subject != ASK_TABLE && question.subject != ASK_MATRIX &&
        question.subject != ASK_HISTOGRAM) {
        shell_notice(shell,
                     "This view has no table. Its picture can be saved as .png, .svg or .pdf.");
        return;
    }
    bool has_chosen_rows = !path && question.subject == ASK_TABLE && figure->has_choice;
    question = (struct question){
        ASK_EXPORT,
        question.subject == ASK_TABLE ? question.wants : 0,
        question.ranks,
        question.from_ns,
        question.to_ns,
        .look = question.look,
        .first = has_chosen_rows ? MIN(figure->choice[0][0], figure->choice[1][0]) : 0,
        has_chosen_rows ? llabs(figure->choice[0][0] - figure->choice[1][0]) + 1
        : path          ? 0
                        : MOST_COPIED_ROWS,
        .name = question.subject == ASK_MATRIX ? kept_text("messages") : question.name,
        .text = kept_text(format),
        question.column,
        path ? NULL : question.closed,
        question.roots,
        .only = question.only};
    export_cancel(shell);
    struct export *export = shell->export = g_new(struct export, 1);
    *export = (struct export){shell,
                              {picture.data, hear, export},
                              .path = g_strdup(path),
                              g_string_new(NULL),
                              !path && !has_chosen_rows &&
                                  get_number(figure->answer, "row_count") > MOST_COPIED_ROWS};
    g_autoptr(GError) error = NULL;
    if (path && !output_open(&export->output, export->path, &error)) {
        report(shell, path, error);
        export_cancel(shell);
        return;
    }
    asker_ask(&export->asker, &question, AT_ONCE);
}

static void export_to(void *data, const char *path)
{
    struct shell *shell = data;
    if (!picture_has_ending(path)) {
        const char *ending = strrchr(path, '.');
        if (ending && (table_writer_find(ending + 1, NULL) || !g_ascii_strcasecmp(ending, ".txt")))
            export_rows(shell, path, output_choose_writer(NULL, path, NULL)->name);
        else
            shell_notice(shell,
                         "Not saved: end the name in .png, .svg, .pdf, .csv, .json or .txt.");
        return;
    }
    struct picture picture = describe(shell);
    g_autoptr(GError) error = NULL;
    report(shell, picture_save(&picture, path, &error) ? path : NULL, error);
}

void export_ask(struct shell *shell)
{
    const struct figure *figure = describe(shell).figure;
    bool is_table = figure && (figure->kind == &table_figure || figure->kind == &survey_figure);
    g_autofree char *name = g_strconcat(is_table ? figure->question.name
                                        : figure ? figure->kind->name
                                                 : "timeline",
                                        is_table ? ".csv" : ".png", NULL);
    choose_file(shell->window, GTK_FILE_CHOOSER_ACTION_SAVE,
                figure ? "Export as .png, .svg, .pdf, .csv, .json or .txt"
                       : "Export as .png, .svg or .pdf",
                name, export_to, shell);
}

void export_copy(struct shell *shell)
{
    export_rows(shell, NULL, NULL);
}
