#include "analysis/check/history.h"

#include "analysis/check/find.h"
#include "analysis/check/identity.h"
#include "analysis/check/saved.h"
#include "analysis/keepsakes.h"
#include "analysis/table/table.h"
#include "formats/recording_file.h"
#include "merger/folder.h"

#include <glib/gstdio.h>

enum {
    MOST_EARLIER_RUNS = 8,
    MOST_UNASKED_BYTES = 16 << 20, /* of a recording that is checked just to be compared with */
};

static struct problems *find_in(const char *path, const struct merge_observer *observer,
                                GError **error)
{
    g_autoptr(Timeline) timeline = merger_open(path, MERGE_IF_NEEDED, observer, error);
    CLEANUP(selection_release) struct selection all = {0};
    if (timeline && timeline->is_fresh)
        keepsakes_save(timeline, observer);
    return timeline && selection_parse(&all, &(struct selection_text){0}, timeline, error)
               ? problems_find(timeline, &all, false, error)
               : NULL;
}

/* Other input may never reach the faulty code, and other numbers of ranks or threads may not. */
static bool could_find(const struct problems *later, const struct problems *earlier,
                       const struct listed_problem *problem, bool is_same_input)
{
    return later->is_thorough[problem->finder] && later->rank_count == earlier->rank_count &&
           (is_same_input || g_str_equal(later->arguments, earlier->arguments)) &&
           g_str_equal(later->threads, earlier->threads);
}

struct run {
    struct problems *problems;
    bool *is_paired; /* with a later run's problem */
};

/* `runs` start with the present one. A problem counts as of the latest run that has it, and is
 * forgotten once a run in between has fixed it. */
static void compare_runs(struct run *runs, size_t count, bool is_same_input)
{
    struct problems *now = runs->problems;
    for (size_t later = 0; later < count; later++)
        runs[later].is_paired = g_new0(bool, runs[later].problems->list.count + 1);
    for (size_t at = 1; at < count; at++) {
        const struct problems *earlier = runs[at].problems;
        for (size_t later = 1; later < at; later++) {
            g_autofree bool *unused = g_new0(bool, runs[later].problems->list.count + 1);
            identity_pair(runs[later].problems, unused, earlier, runs[at].is_paired);
            for (size_t index = 0; index < earlier->list.count; index++)
                runs[at].is_paired[index] |=
                    could_find(runs[later].problems, earlier, &earlier->list.items[index], false);
        }
        identity_pair(now, runs->is_paired, earlier, runs[at].is_paired);
    }
    for (size_t index = 0; index < now->list.count; index++)
        now->list.items[index].state = runs->is_paired[index] ? STATE_NOT_FIXED : STATE_NEW;
    for (size_t at = 1; at < count; at++) {
        EACH_PROBLEM (gone, runs[at].problems) {
            if (runs[at].is_paired[gone - runs[at].problems->list.items])
                continue;
            if (could_find(now, runs[at].problems, gone, is_same_input))
                problems_append(now, gone)->state = STATE_FIXED;
            else
                now->unsought_count++;
        }
    }
    for (size_t at = 0; at < count; at++)
        g_free(runs[at].is_paired);
}

struct neighbour {
    char *path;
    struct recording_header header;
};

static void clear_neighbour(void *data)
{
    g_free(((struct neighbour *)data)->path);
}

static int compare_latest_first(const void *left, const void *right)
{
    const struct neighbour *one = left, *other = right;
    return order_of(other->header.start_unix_ns, one->header.start_unix_ns);
}

static bool read_first_header(const char *folder, struct recording_header *header)
{
    g_autofree char *path = rank_file_path(folder, 0);
    return recording_read_header(path, header, NULL);
}

static GArray *list_earlier_recordings(const char *recording)
{
    GArray *found = g_array_new(false, false, sizeof(struct neighbour));
    g_array_set_clear_func(found, clear_neighbour);
    g_autofree char *whole = g_canonicalize_filename(recording, NULL),
                    *parent = g_path_get_dirname(whole);
    struct recording_header own, other;
    g_autoptr(GDir) listing =
        read_first_header(recording, &own) ? g_dir_open(parent, 0, NULL) : NULL;
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        g_autofree char *path = g_build_filename(parent, name, NULL);
        if (read_first_header(path, &other) && other.start_unix_ns < own.start_unix_ns &&
            strncmp(other.program, own.program, sizeof own.program) == 0)
            g_array_append_vals(found, &(struct neighbour){g_steal_pointer(&path), other}, 1);
    }
    g_array_sort(found, compare_latest_first);
    return found;
}

static bool is_quick_to_check(const struct neighbour *neighbour)
{
    g_autofree char *path = rank_file_path(neighbour->path, 0);
    GStatBuf status;
    return !neighbour->header.is_disturbed && g_stat(path, &status) == 0 &&
           status.st_size <= MOST_UNASKED_BYTES / MAX(neighbour->header.rank_count, 1);
}

static struct problems *problems_of(const struct neighbour *neighbour, bool may_check)
{
    g_autofree char *path = g_build_filename(neighbour->path, PROBLEMS_FILE_NAME, NULL);
    struct problems *saved = saved_problems_read(path);
    if (saved)
        identity_name_problems(saved);
    return !saved && may_check && is_quick_to_check(neighbour)
               ? find_in(neighbour->path, &(struct merge_observer){0}, NULL)
               : saved;
}

static void compare_with_neighbours(struct problems *problems, const char *recording)
{
    g_autoptr(GArray) neighbours = list_earlier_recordings(recording);
    struct run runs[1 + MOST_EARLIER_RUNS] = {{problems}};
    size_t count = 1;
    for (guint at = 0; at < neighbours->len && count < G_N_ELEMENTS(runs); at++) {
        const struct neighbour *neighbour = &g_array_index(neighbours, struct neighbour, at);
        g_autoptr(Problems) earlier = problems_of(
            neighbour, count == 1 && g_str_equal(problems->check, finder_names[FINDER_MPI]));
        if (!earlier || !g_str_equal(earlier->check, problems->check))
            continue;
        if (count == 1)
            problems->baseline = problems_keep(problems, strrchr(neighbour->path, '/') + 1);
        runs[count++].problems = g_steal_pointer(&earlier);
    }
    compare_runs(runs, count, false);
    while (--count)
        problems_free(runs[count].problems);
}

bool history_compare(struct problems *problems, const struct timeline *timeline,
                     const char *baseline, const struct merge_observer *observer, GError **error)
{
    if (!baseline && timeline->recording_path)
        compare_with_neighbours(problems, timeline->recording_path);
    if (!baseline || g_str_equal(baseline, NO_BASELINE))
        return true;
    bool is_saved = g_str_has_suffix(baseline, ".json");
    g_autofree char *path =
        is_saved ? g_strdup(baseline) : recording_folder_latest(baseline, observer, error);
    g_autoptr(Problems) earlier = !path      ? NULL
                                  : is_saved ? saved_problems_read(path)
                                             : find_in(path, observer, error);
    if (!earlier)
        return is_saved &&
               fail(error, "%s: not a %s that this Ranktape can read", path, PROBLEMS_FILE_NAME);
    identity_name_problems(earlier);
    problems->baseline = problems_keep(problems, path);
    compare_runs((struct run[]){{problems}, {earlier}}, 2, true);
    return true;
}
