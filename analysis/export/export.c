#include "analysis/export/export.h"

#include "formats/draft_file.h"
#include "formats/endings.h"
#include "formats/file_io.h"
#include "formats/recording_file.h"
#include "merger/import/import.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define REPLACED_FOLDER ".replaced"

extern const struct exporter paraver_exporter, otf2_exporter, perfetto_exporter;

const struct exporter *exporter_for(const char *path, GError **error)
{
    static const struct exporter *const exporters[] = {&paraver_exporter, &otf2_exporter,
                                                       &perfetto_exporter};
    g_autoptr(GString) choices = g_string_new(NULL);
    for (size_t index = 0; index < G_N_ELEMENTS(exporters); index++) {
        for (const char *const *ending = exporters[index]->endings; *ending; ending++) {
            if (path_has_ending(path, *ending))
                return exporters[index];
            g_string_append_printf(choices, "%s%s", choices->len ? ", " : "", *ending);
        }
    }
    fail(error, "%s: the name must end in one of: %s", path, choices->str);
    return NULL;
}

/* Also for a file that is not there yet. */
static char *real_path_of(const char *path)
{
    char *real = realpath(path, NULL);
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *name = g_path_get_basename(path);
    g_autofree char *real_folder = real ? NULL : realpath(folder, NULL);
    return real ? real : g_build_filename(real_folder ? real_folder : folder, name, NULL);
}

static bool is_within(const char *path, const char *other)
{
    g_autofree char *inner = real_path_of(path);
    g_autofree char *outer = real_path_of(other);
    return g_str_has_prefix(inner, outer) && (!inner[strlen(outer)] || inner[strlen(outer)] == '/');
}

/* A new file may lie in a folder of recordings. One that a foreign trace only lacks would change
 * it. */
static bool check_part(const struct exporter *exporter, const char *part, const char *path,
                       char **input_parts, bool is_foreign, GError **error)
{
    for (char **own = input_parts; *own; own++) {
        if (is_within(*own, part) || (is_foreign && is_within(part, *own)))
            return fail(error, "%s: %s belongs to the input; choose another name", path, part);
    }
    struct stat status;
    if (stat(part, &status) != 0)
        return errno == ENOENT || fail_with_errno(error, part);
    if (S_ISDIR(status.st_mode) && !(exporter->owns_folder && exporter->owns_folder(part, path)))
        return fail(error, "%s: the folder %s is not an earlier export; choose another name", path,
                    part);
    if (!S_ISDIR(status.st_mode) && (!S_ISREG(status.st_mode) || recording_has_magic(part)))
        return fail(error, "%s: this is %s, and is never overwritten", part,
                    S_ISREG(status.st_mode) ? "a recording" : "no plain file");
    return access(part, W_OK) == 0 || fail_with_errno(error, part);
}

bool export_check(const struct exporter *exporter, const char *input, const char *path,
                  GError **error)
{
    const struct importer *importer =
        g_file_test(input, G_FILE_TEST_IS_DIR) ? NULL : importer_for(input);
    g_auto(GStrv) input_parts =
        importer ? importer->list_parts(input) : g_strdupv((char *[]){(char *)input, NULL});
    g_auto(GStrv) parts = exporter->list_parts(path);
    for (char **part = parts; *part; part++) {
        if (!check_part(exporter, *part, path, input_parts, importer != NULL, error))
            return false;
    }
    const char *last = parts[g_strv_length(parts) - 1];
    if (exporter->owns_folder && g_file_test(last, G_FILE_TEST_IS_REGULAR))
        return fail(error, "%s: the file %s is in the way of its folder; choose another name", path,
                    last);
    g_autofree char *folder = g_path_get_dirname(path);
    return access(folder, W_OK) == 0 || fail_with_errno(error, path);
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)status, (void)type, (void)walk;
    remove(path);
    return 0;
}

static void remove_tree(const char *folder)
{
    nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

static void remove_abandoned_folder(const char *path)
{
    g_autoptr(GDir) content = g_dir_open(path, 0, NULL);
    CLEANUP(close_fd) int fd = open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (content && draft_is_abandoned(fd, g_dir_read_name(content)))
        remove_tree(path);
}

/* The trace's own file comes last, so that it never stands beside an older one's companions. */
static bool move_into_place(char **drafts, char **parts, const char *draft_folder, GError **error)
{
    g_autofree char *older = g_build_filename(draft_folder, REPLACED_FOLDER, NULL);
    unlink(*parts);
    for (guint index = g_strv_length(parts); index-- > 0;) {
        if (g_file_test(parts[index], G_FILE_TEST_IS_DIR))
            rename(parts[index], older);
        if (rename(drafts[index], parts[index]) != 0)
            return fail_with_errno(error, parts[index]);
    }
    return true;
}

bool export_write(const struct exporter *exporter, const struct timeline *timeline,
                  const struct selection *selection, const char *path,
                  const struct merge_observer *observer, GError **error)
{
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *name = g_path_get_basename(path);
    g_autofree char *draft_folder = draft_name_for(path, remove_abandoned_folder);
    if (!g_mkdtemp(draft_folder))
        return fail_with_errno(error, path);
    CLEANUP(close_fd) int fd = open(draft_folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    flock(fd, LOCK_EX | LOCK_NB);

    g_autofree char *draft = g_build_filename(draft_folder, name, NULL);
    g_auto(GStrv) drafts = exporter->list_parts(draft);
    g_auto(GStrv) parts = exporter->list_parts(path);
    struct progress progress = {observer};
    bool is_done =
        exporter->write(&(struct export_job){timeline, selection, draft, &progress}, error) &&
        timeline_check(timeline, error) && move_into_place(drafts, parts, draft_folder, error);
    if (observer->progress)
        observer->progress(NULL, 1, observer->data);
    if (!is_done && error) {
        g_autoptr(GString) message = g_string_new((*error)->message);
        g_string_replace(message, draft_folder, folder, 0);
        g_clear_error(error);
        fail(error, "%s", message->str);
    }
    remove_tree(draft_folder);
    return is_done;
}
