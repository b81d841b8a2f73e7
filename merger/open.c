#include "merger/open.h"

#include "formats/draft_file.h"
#include "merger/import/import.h"

#include <inttypes.h>
#include <unistd.h>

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

static char *path_beside(const struct merge_input *input)
{
    return input->folder ? g_build_filename(input->path, TIMELINE_FILE_NAME, NULL)
                         : g_strconcat(input->path, TIMELINE_ENDING, NULL);
}

static bool create_draft(struct draft_file *draft, const struct merge_input *input,
                         const struct merge_observer *observer, GError **error)
{
    g_autofree char *beside = path_beside(input);
    if (draft_file_create(draft, beside, NULL))
        return true;
    draft_file_release(draft);
    g_autofree char *cached = timeline_path_in_cache(input->id);
    g_autofree char *cache_folder = g_path_get_dirname(cached);
    g_autofree char *folder = g_path_get_dirname(beside);
    g_mkdir_with_parents(cache_folder, 0700);
    if (!draft_file_create(draft, cached, error)) {
        g_prefix_error(error, "%s cannot be written, nor can the cache: ", folder);
        return false;
    }
    observer_note(observer, "%s cannot be written, so its timeline goes to %s", folder,
                  cache_folder);
    return true;
}

static void note_problems(const struct timeline *timeline, const struct merge_observer *observer)
{
    for (uint32_t index = 0; index < timeline->problem_count; index++)
        observer_note(observer, "warning: %s", timeline_text(timeline, timeline->problems[index]));
    const struct timeline_trust *trust = &timeline->header.trust;
    if (trust->unfinished_ranks > trust->full_finished_ranks)
        observer_note(observer,
                      "warning: the recording of %" PRIu64 " of %" PRIu32
                      " ranks ends before MPI_Finalize",
                      trust->unfinished_ranks - trust->full_finished_ranks, timeline->rank_count);
}

static void adopt(struct timeline *timeline, const struct merge_input *input,
                  const struct merge_observer *observer)
{
    timeline->recording_path = input->folder ? g_strdup(input->path) : NULL;
    note_problems(timeline, observer);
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

/* The first merger's. The others get its path, and a foreign trace is its own job. */
static bool merge_as_first(const struct merge_input *input, struct mergers *mergers,
                           const struct merge_observer *observer, struct timeline **timeline,
                           GError **error)
{
    CLEANUP(draft_file_release) struct draft_file draft = {0};
    CLEANUP(bytes_release) ByteVector plan = {0};
    bool is_ready = input && create_draft(&draft, input, observer, error);
    if (is_ready && input->folder) {
        parcel_put_number(&plan, input->id);
        parcel_put_text(&plan, input->path);
        parcel_put_text(&plan, draft.path);
    }
    mergers_broadcast(mergers, &plan);
    bool is_done = is_ready && (!plan.count || mergers_agree(mergers, true, error)) &&
                   merge_run(input, plan.count ? mergers : &(struct mergers){.count = 1}, &draft,
                             observer, error) &&
                   (*timeline = timeline_open_fd(draft.fd, draft.path, error));
    if (is_done) {
        (*timeline)->is_fresh = true;
        adopt(*timeline, input, observer);
    }
    return mergers_agree(mergers, is_done, error);
}

static bool merge_as_other(struct mergers *mergers, const struct merge_observer *observer,
                           GError **error)
{
    CLEANUP(bytes_release) ByteVector plan = {0};
    CLEANUP(recording_folder_release) struct recording_folder folder = {0};
    mergers_broadcast(mergers, &plan);
    bool is_done = true;
    if (plan.count) {
        struct parcel parcel = {plan.items};
        uint64_t id = parcel_take_number(&parcel);
        const char *path = parcel_take_text(&parcel);
        struct merge_input input;
        bool is_same = find_input(&input, &folder, path, observer, error) &&
                       (input.id == id || fail(error, "%s: is not the same for merger %" PRIu32,
                                               path, mergers->index));
        is_done = mergers_agree(mergers, is_same, error) &&
                  merge_run(&input, mergers,
                            &(struct draft_file){.path = (char *)parcel_take_text(&parcel)},
                            observer, error);
    }
    return mergers_agree(mergers, is_done, error);
}

bool merger_merge(const char *path, struct mergers *mergers, const struct merge_observer *observer,
                  struct timeline **timeline, GError **error)
{
    if (mergers->index)
        return merge_as_other(mergers, observer, error);
    CLEANUP(recording_folder_release) struct recording_folder folder = {0};
    struct merge_input input;
    bool is_found = find_input(&input, &folder, path, observer, error);
    return merge_as_first(is_found ? &input : NULL, mergers, observer, timeline, error);
}

struct timeline *merger_open(const char *path, enum merge_policy policy,
                             const struct merge_observer *observer, GError **error)
{
    CLEANUP(recording_folder_release) struct recording_folder folder = {0};
    struct merge_input input;
    if (timeline_has_ending(path) && !g_file_test(path, G_FILE_TEST_IS_DIR)) {
        struct timeline *named = timeline_open(path, error);
        if (named)
            note_problems(named, observer);
        return named;
    }
    if (!find_input(&input, &folder, path, observer, error))
        return NULL;
    struct timeline *timeline = NULL;
    if (policy == MERGE_IF_NEEDED) {
        g_autofree char *beside = path_beside(&input);
        g_autofree char *cached = timeline_path_in_cache(input.id);
        timeline = open_current(beside, &input);
        timeline = timeline ? timeline : open_current(cached, &input);
    }
    if (timeline)
        adopt(timeline, &input, observer);
    else
        merge_as_first(&input, &(struct mergers){.count = 1}, observer, &timeline, error);
    return timeline;
}
