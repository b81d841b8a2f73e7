#include "analysis/keepsakes.h"

#include "analysis/loops/hot_loops.h"
#include "analysis/source/fingerprints.h"

void keepsakes_save(const struct timeline *timeline, const struct merge_observer *observer)
{
    hot_loops_save(timeline, observer);
    fingerprints_save(timeline);
}

char *beside_recording(const struct timeline *timeline, const char *name, GError **error)
{
    if (timeline->recording_path)
        return g_build_filename(timeline->recording_path, name, NULL);
    fail(error, "%s: was not opened as one of Ranktape's own recordings", timeline->path);
    return NULL;
}
