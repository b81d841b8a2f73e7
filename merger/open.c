#include "merger/open.h"

#include "formats/draft_file.h"
#include "merger/merge.h"

#include <inttypes.h>

#define TIMELINE_FILE_NAME "timeline.rtl"

static bool is_current(const struct timeline *timeline, const struct recording_folder *folder)
{
    const struct timeline_source *made_from = &timeline->header.source;
    if (made_from->recording_id != folder->id || made_from->is_complete)
        return made_from->recording_id == folder->id;
    struct timeline_source now = survey_source(folder);
    return now.content_hash == made_from->content_hash &&
           (now.touch_hash == made_from->touch_hash || !timeline->header.trust.damaged_blocks);
}

static struct timeline *open_current(const char *path, const struct recording_folder *folder)
{
    g_autoptr(Timeline) timeline = timeline_open(path, NULL);
    return timeline && is_current(timeline, folder) ? g_steal_pointer(&timeline) : NULL;
}

static struct timeline *merge_to(const char *beside, const char *cached,
                                 const struct recording_folder *folder,
                                 const struct merge_observer *observer, GError **error)
{
    CLEANUP(draft_file_release) struct draft_file draft = {0};
    if (!draft_file_create(&draft, beside, NULL)) {
        draft_file_release(&draft);
        g_autofree char *cache_folder = g_path_get_dirname(cached);
        g_mkdir_with_parents(cache_folder, 0700);
        if (!draft_file_create(&draft, cached, error)) {
            g_prefix_error(error, "%s cannot be written, nor can the cache: ", folder->path);
            return NULL;
        }
        observer_note(observer, "%s cannot be written, so its timeline goes to %s", folder->path,
                      cache_folder);
    }
    return merge_recording(folder, &draft, observer, error);
}

static void note_problems(const struct timeline *timeline, const struct merge_observer *observer)
{
    for (uint32_t index = 0; index < timeline->problem_count; index++)
        observer_note(observer, "warning: %s", timeline_text(timeline, timeline->problems[index]));
    if (timeline->header.trust.unfinished_ranks)
        observer_note(observer,
                      "warning: the recording of %" PRIu64 " of %" PRIu32
                      " ranks ends before MPI_Finalize",
                      timeline->header.trust.unfinished_ranks, timeline->rank_count);
}

struct timeline *merger_open(const char *input, enum merge_policy policy,
                             const struct merge_observer *observer, GError **error)
{
    CLEANUP(recording_folder_release) struct recording_folder folder = {0};
    if (!recording_folder_find(&folder, input, observer, error))
        return NULL;
    g_autofree char *beside = g_build_filename(folder.path, TIMELINE_FILE_NAME, NULL);
    g_autofree char *cached = g_strdup_printf("%s/ranktape/%016" PRIx64 "/" TIMELINE_FILE_NAME,
                                              g_get_user_cache_dir(), folder.id);

    struct timeline *timeline = NULL;
    if (policy == MERGE_IF_NEEDED) {
        timeline = open_current(beside, &folder);
        timeline = timeline ? timeline : open_current(cached, &folder);
    }
    timeline = timeline ? timeline : merge_to(beside, cached, &folder, observer, error);
    if (timeline)
        note_problems(timeline, observer);
    return timeline;
}
