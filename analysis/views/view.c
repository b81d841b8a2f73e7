#include "analysis/views/cfg_parts.h"
#include "formats/error.h"
#include "formats/text_mark.h"

#include <stdio.h>

struct reading {
    struct cfg_line line;
    struct window_draft window;
    struct view_table *table;
    bool is_in_description;
};

bool view_fail(const struct view *view, size_t line, GError **error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *problem = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *printable = printable_text(problem, -1);
    return fail(error, "%s:%zu: %s", view->path, line, printable);
}

static bool finish_part(struct reading *reading)
{
    bool is_sound =
        (!reading->window.window || window_draft_finish(&reading->window, &reading->line)) &&
        (!reading->table || table_draft_finish(reading->table, &reading->line));
    g_free(reading->window.modules.items);
    reading->window = (struct window_draft){0};
    reading->table = NULL;
    return is_sound;
}

static bool begin_part(struct reading *reading, bool is_table)
{
    struct cfg_line *line = &reading->line;
    if (!finish_part(reading))
        return false;
    if ((is_table ? line->view->tables : line->view->windows)->len == MAX_VIEW_WINDOWS)
        return CFG_FAIL(line, "a view may have at most %d %s", MAX_VIEW_WINDOWS,
                        is_table ? "tables" : "windows");
    if (is_table)
        reading->table = table_draft_begin(line);
    else
        window_draft_begin(&reading->window, line);
    return true;
}

static bool starts_with(const char *text, const char *start)
{
    return g_ascii_strncasecmp(text, start, strlen(start)) == 0;
}

static bool read_line(struct reading *reading, char *text)
{
    struct cfg_line *line = &reading->line;
    size_t key_length = strcspn(text, " :");
    line->key = text;
    line->rest = text + key_length + (text[key_length] == ':');
    line->rest += strspn(line->rest, " ");
    text[key_length] = '\0';

    if (reading->is_in_description || same_word(line->key, "ConfigFile.BeginDescription")) {
        reading->is_in_description = !same_word(line->key, "ConfigFile.EndDescription");
        return true;
    }
    if (same_word(line->key, "<") && starts_with(line->rest, "NEW ANALYZER2D"))
        return begin_part(reading, true);
    if (same_word(line->key, "window_name"))
        return begin_part(reading, false);
    if (starts_with(line->key, "window_"))
        return reading->window.window
                   ? window_draft_read(&reading->window, line)
                   : CFG_FAIL(line, "%.60s belongs after a window_name", line->key);
    if (starts_with(line->key, "Analyzer2D.") || starts_with(line->key, "Analyzer3D."))
        return reading->table
                   ? table_draft_read(reading->table, line)
                   : CFG_FAIL(line, "%.60s belongs after a line < NEW ANALYZER2D >", line->key);
    return true;
}

/* The drafts point into `text`, which is changed. */
static bool read_lines(struct reading *reading, char *text)
{
    while (*text) {
        char *end = text + strcspn(text, "\r\n");
        char *next = end + (*end != '\0') + (end[0] == '\r' && end[1] == '\n');
        *end = '\0';
        reading->line.number++;
        if (!read_line(reading, g_strstrip(g_strdelimit(text, "\t", ' '))))
            return false;
        text = next;
    }
    return finish_part(reading);
}

static void free_window(void *window)
{
    g_free(((struct view_window *)window)->row_choices.items);
    g_free(window);
}

struct view *view_parse(const char *text, size_t size_bytes, const char *path,
                        const OwnFunctions *own, GError **error)
{
    if (size_bytes > MAX_VIEW_BYTES) {
        fail(error, "%s: a view may have at most %d MiB", path, MAX_VIEW_BYTES >> 20);
        return NULL;
    }
    if (memchr(text, 0, size_bytes)) {
        fail(error, "%s: this is not a Paraver view: it is not text in ASCII or UTF-8", path);
        return NULL;
    }
    g_autoptr(View) view = g_new(struct view, 1);
    *view = (struct view){g_strdup(path), g_ptr_array_new_with_free_func(free_window),
                          g_ptr_array_new_with_free_func(g_free),
                          g_ptr_array_new_with_free_func(g_free)};
    g_autofree char *copy = g_utf8_make_valid(text, (gssize)size_bytes);
    struct reading reading = {{view, own, error}};
    bool is_read = read_lines(&reading, copy + text_mark_bytes(text, size_bytes));
    g_free(reading.window.modules.items);
    if (is_read && !view->windows->len)
        is_read = fail(error, "%s: this is not a Paraver view: it has no window_name", path);
    return is_read ? g_steal_pointer(&view) : NULL;
}

struct view *view_read(const char *path, const OwnFunctions *own, GError **error)
{
    FILE *file = fopen(path, "re");
    if (!file) {
        fail_with_errno(error, path);
        return NULL;
    }
    g_autofree char *text = g_malloc(MAX_VIEW_BYTES + 1);
    size_t size_bytes = fread(text, 1, MAX_VIEW_BYTES + 1, file);
    bool is_read = !ferror(file) || fail_with_errno(error, path);
    fclose(file);
    return is_read ? view_parse(text, size_bytes, path, own, error) : NULL;
}

void view_free(struct view *view)
{
    g_ptr_array_unref(view->windows);
    g_ptr_array_unref(view->tables);
    g_ptr_array_unref(view->blocks);
    g_free(view->path);
    g_free(view);
}
