#include "analysis/check/check.h"

#include "analysis/check/find.h"
#include "analysis/check/history.h"
#include "analysis/check/suppressions.h"

/* In run/, and in the folder that holds it, where the job was started. */
static bool apply_usual_suppressions(struct problems *problems, const struct timeline *timeline,
                                     GError **error)
{
    for (const char *const *up = (const char *[]){"..", "../..", NULL};
         *up && timeline->recording_path; up++) {
        g_autofree char *way =
            g_build_filename(timeline->recording_path, *up, SUPPRESSIONS_FILE_NAME, NULL);
        g_autofree char *path = g_canonicalize_filename(way, NULL);
        if (g_file_test(path, G_FILE_TEST_IS_REGULAR) && !suppressions_apply(problems, path, error))
            return false;
    }
    return true;
}

struct problems *check_run(const struct timeline *timeline, const struct selection *selection,
                           const struct check_options *options, GError **error)
{
    struct check_options asked = options ? *options : (struct check_options){0};
    g_autoptr(Problems) problems = problems_find(timeline, selection, asked.is_afresh, error);
    if (!problems ||
        !history_compare(problems, timeline, asked.baseline, selection_observer(selection),
                         error) ||
        (!asked.suppressions && !apply_usual_suppressions(problems, timeline, error)))
        return NULL;
    for (char **path = asked.suppressions; path && *path; path++) {
        if (!suppressions_apply(problems, *path, error))
            return NULL;
    }
    problems_sort(problems);
    return g_steal_pointer(&problems);
}
