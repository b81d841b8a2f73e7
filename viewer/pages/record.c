/* Starts trace-run, shows what the job prints, and opens its recording. */
#include "tools/own_files.h"
#include "tools/shell_words.h"
#include "viewer/window/shell.h"

#include <glib/gstdio.h>

enum {
    SPACING_PX = 10,
    MOST_LINES = 10000,
    MOST_LETTERS = 1 << 20,
    READ_BYTES = 1 << 16,
    MOST_RANKS = 1 << 20,
};

struct recorder {
    struct shell *shell;
    GtkWidget *command;
    GtkWidget *folder;
    GtkWidget *ranks;
    GtkWidget *level;
    GtkWidget *start;
    GtkWidget *stop;
    GtkWidget *open;
    GtkWidget *output;
    GtkWidget *back;
    GSubprocess *job;
    GCancellable *leaving;
    char *result_path; /* in which trace-run names the recording */
    char *recording;
    bool was_stopped;
};

static void refresh(const struct recorder *own)
{
    gtk_widget_set_sensitive(own->start, !own->job);
    gtk_widget_set_sensitive(own->back, !own->job);
    gtk_widget_set_sensitive(own->stop, own->job != NULL);
    gtk_widget_set_sensitive(own->open, own->recording != NULL);
}

static void print(const struct recorder *own, const char *bytes, gssize size_bytes)
{
    GtkTextBuffer *buffer = gtk_text_view_get_buffer(GTK_TEXT_VIEW(own->output));
    g_autofree char *text = g_utf8_make_valid(bytes, size_bytes);
    GtkTextIter start, end;
    gtk_text_buffer_get_end_iter(buffer, &end);
    gtk_text_buffer_insert(buffer, &end, text, -1);
    gtk_text_buffer_get_start_iter(buffer, &start);
    gtk_text_buffer_get_iter_at_line(buffer, &end,
                                     MAX(gtk_text_buffer_get_line_count(buffer) - MOST_LINES, 0));
    gtk_text_iter_set_offset(&end, MAX(gtk_text_iter_get_offset(&end),
                                       gtk_text_buffer_get_char_count(buffer) - MOST_LETTERS));
    gtk_text_buffer_delete(buffer, &start, &end);
    gtk_text_buffer_get_end_iter(buffer, &end);
    gtk_text_buffer_place_cursor(buffer, &end);
    gtk_text_view_scroll_mark_onscreen(GTK_TEXT_VIEW(own->output),
                                       gtk_text_buffer_get_insert(buffer));
}

static void open_result(struct recorder *own)
{
    g_autofree char *recording = g_strdup(own->recording);
    shell_open(own->shell, recording);
}

/* A job that failed stays on the page, so that its last words can be read. */
static void on_end(GObject *job, GAsyncResult *result, void *data)
{
    if (!g_subprocess_wait_finish(G_SUBPROCESS(job), result, NULL))
        return;
    struct recorder *own = data;
    bool is_good = g_subprocess_get_successful(own->job) && !own->was_stopped;
    if (g_file_get_contents(own->result_path, &own->recording, NULL, NULL) && !*own->recording)
        g_clear_pointer(&own->recording, g_free);
    g_unlink(own->result_path);
    g_clear_pointer(&own->result_path, g_free);
    g_clear_object(&own->job);
    refresh(own);
    gtk_widget_grab_focus(own->recording ? own->open : own->command);
    if (is_good && own->recording)
        open_result(own);
}

static void on_output(GObject *stream, GAsyncResult *result, void *data)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GBytes) bytes =
        g_input_stream_read_bytes_finish(G_INPUT_STREAM(stream), result, &error);
    if (g_error_matches(error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
        return;
    struct recorder *own = data;
    if (!bytes || !g_bytes_get_size(bytes)) {
        g_subprocess_wait_async(own->job, own->leaving, on_end, own);
        return;
    }
    print(own, g_bytes_get_data(bytes, NULL), (gssize)g_bytes_get_size(bytes));
    g_input_stream_read_bytes_async(G_INPUT_STREAM(stream), READ_BYTES, G_PRIORITY_LOW,
                                    own->leaving, on_output, own);
}

static GStrv list_words(const struct recorder *own, GError **error)
{
    g_auto(GStrv) command = shell_words(gtk_editable_get_text(GTK_EDITABLE(own->command)), error);
    g_autofree char *program = command ? own_file("trace-run", error) : NULL;
    if (!program)
        return NULL;
    g_autofree char *level =
        g_strdup_printf("%u", gtk_drop_down_get_selected(GTK_DROP_DOWN(own->level)) + 1);
    gtk_spin_button_update(GTK_SPIN_BUTTON(own->ranks));
    g_autofree char *ranks =
        g_strdup_printf("%d", gtk_spin_button_get_value_as_int(GTK_SPIN_BUTTON(own->ranks)));
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_add_many(words, program, "--level", level, "--save-path", own->result_path, "--",
                            NULL);
    if (!g_str_equal(ranks, "0"))
        g_strv_builder_add_many(words, "mpirun", "-np", ranks, NULL);
    g_strv_builder_addv(words, (const char **)command);
    return g_strv_builder_end(words);
}

static void start(struct recorder *own)
{
    if (own->job)
        return;
    g_autoptr(GError) error = NULL;
    g_autoptr(GSubprocessLauncher) launcher =
        g_subprocess_launcher_new(G_SUBPROCESS_FLAGS_STDOUT_PIPE | G_SUBPROCESS_FLAGS_STDERR_MERGE);
    g_subprocess_launcher_set_cwd(launcher, gtk_editable_get_text(GTK_EDITABLE(own->folder)));
    g_clear_pointer(&own->recording, g_free);
    gtk_text_buffer_set_text(gtk_text_view_get_buffer(GTK_TEXT_VIEW(own->output)), "", 0);
    int fd = own->result_path ? -1 : g_file_open_tmp("ranktape-XXXXXX", &own->result_path, &error);
    if (fd >= 0)
        g_close(fd, NULL);
    g_auto(GStrv) words = error ? NULL : list_words(own, &error);
    own->job =
        words ? g_subprocess_launcher_spawnv(launcher, (const char *const *)words, &error) : NULL;
    own->was_stopped = false;
    refresh(own);
    if (!own->job) {
        print(own, error->message, -1);
        return;
    }
    gtk_widget_grab_focus(own->stop);
    g_input_stream_read_bytes_async(g_subprocess_get_stdout_pipe(own->job), READ_BYTES,
                                    G_PRIORITY_LOW, own->leaving, on_output, own);
}

static void stop(struct recorder *own)
{
    own->was_stopped = true;
    if (own->job)
        g_subprocess_send_signal(own->job, SIGTERM);
}

static void go_back(struct recorder *own)
{
    shell_show_start(own->shell, NULL);
}

static void release(void *data)
{
    struct recorder *own = data;
    stop(own);
    g_cancellable_cancel(own->leaving);
    g_object_unref(own->leaving);
    g_clear_object(&own->job);
    if (own->result_path)
        g_unlink(own->result_path);
    g_free(own->result_path);
    g_free(own->recording);
    g_free(own);
}

static GtkWidget *field(const char *title, GtkWidget *widget)
{
    GtkWidget *label = label_new("", "dim-label");
    g_object_set(label, "label", title, "use-underline", TRUE, "mnemonic-widget", widget, NULL);
    return spaced(COLUMN(NULL, label, widget), 2, 0);
}

static GtkWidget *new_button(const char *label, void (*handler)(struct recorder *),
                             struct recorder *own)
{
    GtkWidget *button = button_new(label, NULL, G_CALLBACK(handler), own);
    gtk_button_set_use_underline(GTK_BUTTON(button), true);
    return button;
}

GtkWidget *record_page_new(struct shell *shell)
{
    static const char *const levels[] = {"1: profile, waits and loops", "2: also trip counts",
                                         "3: also scaling and roofline", NULL};
    struct recorder *own = g_new(struct recorder, 1);
    *own = (struct recorder){
        shell,
        entry_new("Program and arguments", "./app input.dat"),
        entry_new("Working folder", ""),
        named(gtk_spin_button_new_with_range(0, MOST_RANKS, 1),
              "Ranks for mpirun. With 0, the command runs as it is typed."),
        gtk_drop_down_new_from_strings(levels),
        new_button("_Start", start, own),
        new_button("Sto_p", stop, own),
        new_button("_Open the result", open_result, own),
        named(g_object_new(GTK_TYPE_TEXT_VIEW, "editable", FALSE, "monospace", TRUE,
                           "cursor-visible", FALSE, "left-margin", 6, "top-margin", 6, NULL),
              "The job's output"),
        new_button("_Back", go_back, own),
        .leaving = g_cancellable_new()};
    g_autofree char *here = g_get_current_dir(), *valid = g_utf8_make_valid(here, -1);
    gtk_editable_set_text(GTK_EDITABLE(own->folder), valid);
    gtk_spin_button_set_value(GTK_SPIN_BUTTON(own->ranks), MAX(g_get_num_processors() / 2, 1));
    gtk_widget_add_css_class(own->start, "suggested-action");
    g_signal_connect_swapped(own->command, "activate", G_CALLBACK(start), own);
    g_signal_connect(own->command, "map", G_CALLBACK(gtk_widget_grab_focus), NULL);
    GtkWidget *page =
        spaced(COLUMN(NULL, label_new("Record a run", "title-2"), field("_Command", own->command),
                      spaced(ROW(NULL, expanded(field("_Folder", own->folder)),
                                 field("_Ranks", own->ranks), field("_Level", own->level)),
                             SPACING_PX, 0),
                      spaced(ROW(NULL, own->start, own->stop, own->open,
                                 expanded(label_new("", NULL)), own->back),
                             SPACING_PX, 0),
                      g_object_new(GTK_TYPE_SCROLLED_WINDOW, "child", own->output, "vexpand", TRUE,
                                   "has-frame", TRUE, NULL)),
               SPACING_PX, 2 * SPACING_PX);
    widget_own(page, "recorder", own, release);
    refresh(own);
    return page;
}
