#include "merger/open.h"

#include "formats/draft_file.h"
#include "merger/import/import.h"

#include <inttypes.h>
#include <unistd.h>

#define TIMELINE_ENDING ".rtl"
#define TIMELINE_FILE_NAME "timeline" TIMELINE_ENDING

static bool is_current(const struct timeline *timeline, const struct merge_input *input)
{
    const struct timeline_source *made_from = &timeline->header.source;
    if (made_from->recording_id != input->id || made_from->is_complete || !input->folder)
        return made_from->recording_id == input->id;
    struct timeline_source now = survey_source(input->folder);
    return now.content_hash == made_from->content_hash &&
           (now.touch_hash == made_from->touch_hash || !timeline->header.trust.damaged_blocks);
}

static struct timeline *open_current(const char *path, const struct merge_input *input)
{
    g_autoptr(Timeline) timeline = timeline_open(path, NULL);
    return timeline && is_current(timeline, input) ? g_steal_pointer(&timeline) : NULL;
}

static struct timeline *merge_to(const char *beside, const char *cached,
                                 const struct merge_input *input,
                                 const struct merge_observer *observer, GError **error)
{
    CLEANUP(draft_file_release) struct draft_file draft = {0};
    if (!draft_file_create(&draft, beside, NULL)) {
        draft_file_release(&draft);
        g_autofree char *cache_folder = g_path_get_dirname(cached);
        g_mkdir_with_parents(cache_folder, 0700);
        if (!draft_file_create(&draft, cached, error)) {
            g_prefix_error(error, "%s cannot be written, nor can the cache: ", input->path);
            return NULL;
        }
        observer_note(observer, "%s cannot be written, so its timeline goes to %s", input->path,
                      cache_folder);
    }
    return merge_run(input, &draft, observer, error);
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

static bool find_input(struct merge_input *input, struct recording_folder *folder, const char *path,
                       const struct merge_observer *observer, GError **error)
{
    const struct importer *importer =
        g_file_test(path, G_FILE_TEST_IS_DIR) ? NULL : importer_for(path);
    if (importer) {
        *input = (struct merge_input){NULL, importer, path, import_identity(importer, path)};
        if (access(path, R_OK) != 0)
            return fail_with_errno(error, path);
        return g_file_test(path, G_FILE_TEST_IS_REGULAR) ||
               fail(error, "%s: not a plain file", path);
    }
    bool is_found = recording_folder_find(folder, path, observer, error);
    *input = (struct merge_input){folder, NULL, folder->path, folder->id};
    return is_found;
}

struct timeline *merger_open(const char *path, enum merge_policy policy,
                             const struct merge_observer *observer, GError **error)
{
    CLEANUP(recording_folder_release) struct recording_folder folder = {0};
    struct merge_input input;
    if (!find_input(&input, &folder, path, observer, error))
        return NULL;
    g_autofree char *beside = input.folder ? g_build_filename(folder.path, TIMELINE_FILE_NAME, NULL)
                                           : g_strconcat(path, TIMELINE_ENDING, NULL);
    g_autofree char *cached = g_strdup_printf("%s/ranktape/%016" PRIx64 "/" TIMELINE_FILE_NAME,
                                              g_get_user_cache_dir(), input.id);

    struct timeline *timeline = NULL;
    if (policy == MERGE_IF_NEEDED) {
        timeline = open_current(beside, &input);
        timeline = timeline ? timeline : open_current(cached, &input);
    }
    timeline = timeline ? timeline : merge_to(beside, cached, &input, observer, error);
    if (timeline)
        note_problems(timeline, observer);
    return timeline;
}
