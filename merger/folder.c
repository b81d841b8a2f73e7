#include "merger/folder.h"

#include "formats/checksum.h"
#include "formats/recording_file.h"
#include "merger/progress.h"

#include <dirent.h>
#include <inttypes.h>
#include <sys/stat.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(DIR, closedir)

char *rank_file_path(const char *folder, uint32_t rank)
{
    return g_strdup_printf("%s/" RECORDING_FILE_PREFIX "%" PRIu32 RECORDING_FILE_SUFFIX, folder,
                           rank);
}

static bool parse_rank_file_name(const char *name, uint32_t *rank)
{
    if (!g_str_has_prefix(name, RECORDING_FILE_PREFIX))
        return false;
    const char *digits = name + strlen(RECORDING_FILE_PREFIX);
    char *end;
    uint64_t number = g_ascii_strtoull(digits, &end, 10);
    *rank = (uint32_t)number;
    return g_ascii_isdigit(*digits) && (*digits != '0' || end == digits + 1) &&
           number < MAX_RANKS && g_str_equal(end, RECORDING_FILE_SUFFIX);
}

static int compare_ranks(const void *left, const void *right)
{
    return (int)*(const uint32_t *)left - (int)*(const uint32_t *)right;
}

GArray *list_rank_files(const char *folder, GError **error)
{
    g_autoptr(DIR) listing = opendir(folder);
    if (!listing) {
        fail_with_errno(error, folder);
        return NULL;
    }
    GArray *ranks = g_array_new(false, false, sizeof(uint32_t));
    for (const struct dirent *entry; (entry = readdir(listing));) {
        uint32_t rank;
        if (parse_rank_file_name(entry->d_name, &rank))
            g_array_append_val(ranks, rank);
    }
    g_array_sort(ranks, compare_ranks);
    return ranks;
}

/* False without an error if the folder has no rank files at all. */
static bool identify(struct recording_folder *folder, const char *path, GError **error)
{
    g_autofree char *first_path = rank_file_path(path, 0);
    bool is_read = recording_read_header(first_path, &folder->header, NULL);
    g_autoptr(GArray) ranks = is_read ? NULL : list_rank_files(path, error);
    g_autoptr(GError) first_failure = NULL;
    for (guint index = 0; ranks && index < ranks->len && !is_read; index++) {
        g_autofree char *file = rank_file_path(path, g_array_index(ranks, uint32_t, index));
        is_read = recording_read_header(file, &folder->header, index ? NULL : &first_failure);
    }
    if (!is_read) {
        if (first_failure)
            g_propagate_error(error, g_steal_pointer(&first_failure));
        return false;
    }
    folder->path = g_strdup(path);
    folder->id = hash_number((uint64_t)folder->header.start_unix_ns, folder->header.world_id);
    return true;
}

/* A spawned world starts after its parent, but is not the run that the user means. Nor is a
 * disturbed one, if its times matter. */
static bool is_newer(const struct recording_folder *one, const struct recording_folder *other,
                     bool needs_times)
{
    if (needs_times && other->path && one->header.is_disturbed != other->header.is_disturbed)
        return other->header.is_disturbed;
    if (other->path && one->header.is_spawned != other->header.is_spawned)
        return other->header.is_spawned;
    if (!other->path || one->header.start_unix_ns != other->header.start_unix_ns)
        return !other->path || one->header.start_unix_ns > other->header.start_unix_ns;
    return strcmp(one->path, other->path) < 0;
}

static bool find_newest(struct recording_folder *newest, const char *parent, bool needs_times,
                        const struct merge_observer *observer, GError **error)
{
    g_autoptr(DIR) listing = opendir(parent);
    g_autoptr(GPtrArray) failures = g_ptr_array_new_with_free_func((GDestroyNotify)g_error_free);
    for (const struct dirent *entry; listing && (entry = readdir(listing));) {
        g_autofree char *path = g_build_filename(parent, entry->d_name, NULL);
        if (*entry->d_name == '.' || !g_file_test(path, G_FILE_TEST_IS_DIR))
            continue;
        CLEANUP(recording_folder_release) struct recording_folder found = {0};
        GError *failure = NULL;
        if (identify(&found, path, &failure) && is_newer(&found, newest, needs_times)) {
            struct recording_folder older = *newest;
            *newest = found;
            found = older;
        }
        if (failure)
            g_ptr_array_add(failures, failure);
    }
    for (guint index = newest->path ? 0 : 1; index < failures->len; index++)
        observer_note(observer, "warning: passed over %s",
                      ((GError *)failures->pdata[index])->message);
    if (needs_times && newest->path && newest->header.is_disturbed)
        return fail(error,
                    "%s: holds only disturbed recordings, whose times mislead. To read the newest, "
                    "name it: %s",
                    parent, newest->path);
    if (newest->path)
        observer_note(observer, "using %s", newest->path);
    else if (failures->len)
        g_propagate_error(error, g_error_copy(failures->pdata[0]));
    else
        fail(error,
             "%s: holds no recording. Make one with: mpirun -x LD_PRELOAD=libtrace.so PROGRAM",
             parent);
    return newest->path != NULL;
}

static bool find_first_world(struct recording_folder *folder, const char *input, bool needs_times,
                             const struct merge_observer *observer, GError **error)
{
    struct stat status;
    if (stat(input, &status) != 0)
        return fail_with_errno(error, input);
    if (!S_ISDIR(status.st_mode))
        return recording_read_header(input, &folder->header, error) &&
               fail(error, "%s: this is one rank's file; name the folder that holds it", input);

    g_autofree char *path = g_strdup(input);
    for (size_t length = strlen(path); length > 1 && path[length - 1] == '/';)
        path[--length] = '\0';
    GError *failure = NULL;
    if (identify(folder, path, &failure))
        return true;
    if (failure) {
        g_propagate_error(error, failure);
        return false;
    }
    return find_newest(folder, path, needs_times, observer, error);
}

char *recording_folder_latest(const char *input, const struct merge_observer *observer,
                              GError **error)
{
    CLEANUP(recording_folder_release) struct recording_folder folder = {0};
    if (!g_file_test(input, G_FILE_TEST_IS_DIR))
        return g_strdup(input);
    return find_first_world(&folder, input, false, observer, error) ? g_strdup(folder.path) : NULL;
}

static int compare_starts(const void *left, const void *right)
{
    const struct world *one = left, *other = right;
    int64_t one_ns = one->header.start_unix_ns, other_ns = other->header.start_unix_ns;
    return one_ns != other_ns ? (one_ns > other_ns) - (one_ns < other_ns)
                              : strcmp(one->path, other->path);
}

static void add_spawned_worlds(struct recording_folder *folder,
                               const struct merge_observer *observer)
{
    g_autofree char *parent = g_build_filename(folder->path, SPAWNED_FOLDER, NULL);
    g_autoptr(DIR) listing = opendir(parent);
    for (const struct dirent *entry; listing && (entry = readdir(listing));) {
        g_autofree char *path = g_build_filename(parent, entry->d_name, NULL);
        g_autoptr(GError) failure = NULL;
        struct recording_folder found = {0};
        if (*entry->d_name == '.' || !g_file_test(path, G_FILE_TEST_IS_DIR))
            continue;
        if (identify(&found, path, &failure))
            *VECTOR_ADD(folder->worlds) = (struct world){found.path, found.header};
        else if (failure)
            observer_note(observer, "warning: passed over %s", failure->message);
    }
    qsort(folder->worlds.items + 1, folder->worlds.count - 1, sizeof(struct world), compare_starts);
}

bool recording_folder_find(struct recording_folder *folder, const char *input,
                           const struct merge_observer *observer, GError **error)
{
    if (!find_first_world(folder, input, true, observer, error))
        return false;
    *VECTOR_ADD(folder->worlds) = (struct world){g_strdup(folder->path), folder->header};
    add_spawned_worlds(folder, observer);
    for (size_t index = 0; index < folder->worlds.count; index++) {
        struct world *world = &folder->worlds.items[index];
        world->first_rank = folder->rank_count;
        folder->rank_count += world->header.rank_count;
        folder->id = index ? hash_number(world->header.world_id, folder->id) : folder->id;
        if (folder->rank_count > MAX_RANKS)
            return fail(error, "%s: more than %d ranks", folder->path, MAX_RANKS);
    }
    return true;
}

void recording_folder_release(struct recording_folder *folder)
{
    for (size_t index = 0; index < folder->worlds.count; index++)
        g_free(folder->worlds.items[index].path);
    g_free(folder->worlds.items);
    g_free(folder->path);
    *folder = (struct recording_folder){0};
}

static int compare_rank_to_world(const void *rank, const void *item)
{
    const struct world *world = item;
    uint32_t wanted = *(const uint32_t *)rank;
    return (wanted >= world->first_rank + world->header.rank_count) - (wanted < world->first_rank);
}

const struct world *recording_folder_world(const struct recording_folder *folder, uint32_t rank)
{
    return bsearch(&rank, folder->worlds.items, folder->worlds.count, sizeof(struct world),
                   compare_rank_to_world);
}

char *recording_folder_rank_path(const struct recording_folder *folder, uint32_t rank)
{
    const struct world *world = recording_folder_world(folder, rank);
    return rank_file_path(world->path, rank - world->first_rank);
}
