#include "analysis/source/find.h"

#include <sys/stat.h>

enum {
    FOLDERS_ABOVE_RECORDING = 4,
};

char *source_read(const char *path, size_t *size_bytes, GError **error)
{
    return source_read_up_to(path, MAX_SOURCE_BYTES, size_bytes, error);
}

char *source_read_up_to(const char *path, int most_bytes, size_t *size_bytes, GError **error)
{
    struct stat status;
    char *text = NULL;
    if (stat(path, &status) != 0)
        fail_with_errno(error, path);
    else if (!S_ISREG(status.st_mode) || status.st_size > most_bytes)
        fail(error, "%s: not a plain file of up to %d MiB", path, most_bytes >> 20);
    else
        g_file_get_contents(path, &text, size_bytes, error);
    return text;
}

static void find_recorded_path(struct source_file *file, const struct timeline *timeline,
                               const char *name, uint32_t line)
{
    g_autofree char *ending = g_strconcat("/", name, NULL);
    *file = (struct source_file){name, ""};
    for (uint32_t index = 1; index < timeline->header.places.count; index++) {
        struct timeline_place place = timeline_place(timeline, index);
        const char *path = timeline_text(timeline, place.file);
        if (!g_str_equal(path, name) && (strchr(name, '/') || !g_str_has_suffix(path, ending)))
            continue;
        *file = (struct source_file){path, timeline_text(timeline, place.module)};
        if (place.line == line)
            return;
    }
}

/* The longest end of the path that any root has. */
static char *find_under(const GPtrArray *roots, const char *recorded_path)
{
    for (const char *end = recorded_path; end; end = strchr(end + 1, '/')) {
        for (guint index = 0; index < roots->len; index++) {
            g_autofree char *path = g_build_filename(roots->pdata[index], end, NULL);
            if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
                return g_steal_pointer(&path);
        }
    }
    return NULL;
}

char *source_locate(const struct timeline *timeline, const char *recorded_path, char **roots)
{
    g_autoptr(GPtrArray) folders = g_ptr_array_new_with_free_func(g_free);
    for (; roots && *roots; roots++)
        g_ptr_array_add(folders, g_strdup(*roots));
    char *path = find_under(folders, recorded_path);
    if (path || g_file_test(recorded_path, G_FILE_TEST_IS_REGULAR))
        return path ? path : g_strdup(recorded_path);

    const char *inner = timeline->recording_path ? timeline->recording_path : timeline->path;
    for (int step = 0; step < FOLDERS_ABOVE_RECORDING; step++) {
        g_autofree char *whole = g_canonicalize_filename(inner, NULL);
        g_ptr_array_add(folders, (char *)(inner = g_path_get_dirname(whole)));
    }
    g_ptr_array_add(folders, g_get_current_dir());
    return find_under(folders, recorded_path);
}

bool source_find(struct source_file *file, const struct timeline *timeline, const char *name,
                 uint32_t line, char **roots, GError **error)
{
    if (!*name)
        return fail(error, "this code has no source lines; build it with -g");
    find_recorded_path(file, timeline, name, line);
    if (!(file->path = source_locate(timeline, file->recorded_path, roots)))
        return fail(error, "%s was not found; name the folder that holds it now",
                    file->recorded_path);
    return (file->text = source_read(file->path, &file->size_bytes, error));
}

void source_file_release(struct source_file *file)
{
    g_free(file->path);
    g_free(file->text);
}
