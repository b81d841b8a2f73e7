#include "analysis/fortran/includes.h"

#include "analysis/source/find.h"

#include <sys/stat.h>

size_t paths_nearness(const char *one, const char *other)
{
    size_t count = 0;
    for (; *one && *one == *other; one++, other++)
        count += *one == '/';
    return 2 * count + (!strchr(one, '/') && !strchr(other, '/'));
}

static void free_included(void *data)
{
    struct included *included = data;
    g_free(included->text);
    g_free(included->trouble);
    g_free(included);
}

static struct included *included_at(struct includes *includes, const char *path,
                                    struct code_file *file)
{
    struct stat status = {0};
    g_autofree char *identity =
        stat(path, &status) == 0
            ? g_strdup_printf("%ju %ju", (uintmax_t)status.st_dev, (uintmax_t)status.st_ino)
            : g_strdup(path);
    struct included *included = g_hash_table_lookup(includes->by_identity, identity);
    if (included)
        return included;
    g_autofree char *tidy = g_canonicalize_filename(path, NULL);
    included = g_new0(struct included, 1);
    included->file =
        file ? file
             : code_file_at(includes->code, g_file_test(tidy, G_FILE_TEST_EXISTS) ? tidy : path);
    g_hash_table_insert(includes->by_identity, g_steal_pointer(&identity), included);
    return included;
}

/* Most sources include nothing, so this waits for the first question. */
static void list_files(struct includes *includes)
{
    const struct fortran_request *request = includes->request;
    for (guint at = 0; at < request->sources->len; at++) {
        struct code_file *file = request->sources->pdata[at];
        included_at(includes, file->path, file);
    }
}

void includes_start(struct includes *includes, struct code *code,
                    const struct fortran_request *request)
{
    *includes = (struct includes){code, request};
    g_mutex_init(&includes->lock);
    includes->by_identity = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_included);
    includes->by_question = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

void includes_release(struct includes *includes)
{
    g_mutex_clear(&includes->lock);
    g_hash_table_unref(includes->by_identity);
    g_hash_table_unref(includes->by_question);
}

static char *file_in(const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(g_path_is_absolute(name) ? "/" : folder, name, NULL);
    return g_file_test(path, G_FILE_TEST_IS_REGULAR) ? g_steal_pointer(&path) : NULL;
}

static char *search(const struct includes *includes, const char *name, const char *beside,
                    const char *source_folder)
{
    char *path = file_in(beside, name);
    path = path ? path : file_in(source_folder, name);
    for (char **folder = includes->request->folders; !path && folder && *folder; folder++)
        path = file_in(*folder, name);
    if (path)
        return path;
    g_autofree char *from = g_strconcat(beside, "/", NULL);
    const GPtrArray *paths = code_paths_like(includes->code, name);
    const char *nearest = NULL;
    for (guint at = 0; paths && at < paths->len; at++) {
        if (!nearest || paths_nearness(paths->pdata[at], from) > paths_nearness(nearest, from))
            nearest = paths->pdata[at];
    }
    return g_strdup(nearest);
}

const struct included *includes_find(struct includes *includes, const char *name,
                                     const struct code_file *includer,
                                     const struct code_file *source)
{
    g_autofree char *beside = g_path_get_dirname(includer->path),
                    *source_folder = g_path_get_dirname(source->path),
                    *question = g_strjoin("\n", name, beside, source_folder, NULL);
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&includes->lock);
    void *known;
    if (g_hash_table_lookup_extended(includes->by_question, question, NULL, &known))
        return known;
    if (!g_hash_table_size(includes->by_question))
        list_files(includes);
    g_autofree char *path = search(includes, name, beside, source_folder);
    struct included *included = path ? included_at(includes, path, NULL) : NULL;
    if (included && !included->text && !included->trouble) {
        g_autoptr(GError) error = NULL;
        included->text = source_read_up_to(path, MAX_FORTRAN_BYTES, &included->size_bytes, &error);
        included->trouble = error ? g_strdup(error->message) : NULL;
    }
    g_hash_table_insert(includes->by_question, g_steal_pointer(&question), included);
    return included;
}
