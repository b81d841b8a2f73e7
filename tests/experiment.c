/* The steps of an experiment, one at a time: `plan PROFILE PLAN`, `attach PROFILE PLAN COUNTED` or
 * `peaks PROFILE`. */
#include "analysis/trips/trips.h"
#include "merger/open.h"

#include <stdio.h>

static bool take_step(const struct timeline *profile, int count, char **words, GError **error)
{
    size_t loop_count;
    if (g_str_equal(words[1], "plan") && count == 4)
        return trips_write_plan(profile, words[3], &loop_count, error) &&
               printf("%zu\n", loop_count) > 0;
    if (g_str_equal(words[1], "attach") && count == 5)
        return trips_attach(profile, words[3], words[4], error);
    return g_str_equal(words[1], "peaks") ? peaks_measure_for(profile, error)
                                          : fail(error, "no such step");
}

int main(int count, char **words)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Timeline) profile =
        count > 2 ? merger_open(words[2], MERGE_IF_NEEDED, &(struct merge_observer){0}, &error)
                  : NULL;
    if (profile && take_step(profile, count, words, &error))
        return 0;
    fprintf(stderr, "%s\n", error ? error->message : "too few arguments");
    return 2;
}
