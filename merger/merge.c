#include "merger/merge.h"

#include "merger/import/import.h"
#include "merger/retime.h"
#include "merger/workers.h"

#include <errno.h>
#include <unistd.h>

void merge_make_ranks(struct merge *merge, uint32_t rank_count, uint32_t world_size)
{
    const struct mergers *mergers = merge->mergers;
    merge->rank_count = rank_count;
    merge->first_own_rank = mergers_first_rank(mergers, mergers->index, rank_count);
    merge->end_own_rank = mergers_first_rank(mergers, mergers->index + 1, rank_count);
    merge->ranks = g_new0(struct merged_rank, rank_count);
    merge->header.spawned_ranks = rank_count - world_size;
    communicators_init(&merge->communicators, rank_count, world_size);
}

void merge_make_rows(struct merge *merge)
{
    for (uint32_t rank = 0; rank < merge->rank_count; rank++) {
        struct timeline_rank *record = &merge->ranks[rank].record;
        merge->ranks[rank].first_loss_ns = INT64_MAX;
        record->is_missing = !merge->ranks[rank].clock;
        record->first_row = merge->row_count;
        record->row_count = MAX(record->row_count, 1);
        merge->row_count += record->row_count;
    }
    merge->rows = g_new0(struct timeline_row, merge->row_count + 1);
    for (uint32_t rank = merge->first_own_rank; rank < merge->end_own_rank; rank++) {
        const struct timeline_rank *record = &merge->ranks[rank].record;
        merge->header.trust.missing_ranks += record->is_missing;
        for (uint32_t thread = 0; thread < record->row_count; thread++)
            merge->rows[record->first_row + thread] =
                (struct timeline_row){.rank = rank, .thread = thread};
    }
}

void merge_add_trust(struct merge *merge, const struct timeline_trust *part)
{
    uint64_t *sums = (uint64_t *)&merge->header.trust;
    g_mutex_lock(&merge->lock);
    for (size_t index = 0; merge->purpose == FOR_TIMELINE && index < sizeof *part / sizeof *sums;
         index++)
        sums[index] += ((const uint64_t *)part)[index];
    g_mutex_unlock(&merge->lock);
}

void merge_add_bounds(struct merge *merge, struct clock_bounds *bounds)
{
    g_mutex_lock(&merge->lock);
    clock_bounds_add_all(&merge->bounds, bounds);
    g_mutex_unlock(&merge->lock);
    clock_bounds_release(bounds);
}

static void close_shuffles(struct merge *merge)
{
    g_clear_pointer(&merge->messages, shuffle_free);
    g_clear_pointer(&merge->arrivals, shuffle_free);
    g_clear_pointer(&merge->part_collectives, shuffle_free);
    g_clear_pointer(&merge->scratch, append_file_free);
}

/* What the scratch file held is written over. */
static void open_shuffles(struct merge *merge)
{
    close_shuffles(merge);
    merge->scratch = append_file_new(merge->scratch_fd, merge->path, 0);
    merge->messages = shuffle_new(merge->scratch_fd, merge->scratch, &merge->progress);
    merge->arrivals = shuffle_new(merge->scratch_fd, merge->scratch, &merge->progress);
    merge->part_collectives = shuffle_new(merge->scratch_fd, merge->scratch, &merge->progress);
}

bool merge_check_scratch(struct merge *merge, GError **error)
{
    errno = MAX(shuffle_failure(merge->messages), shuffle_failure(merge->arrivals));
    errno = MAX(errno, shuffle_failure(merge->part_collectives));
    return mergers_agree(merge->mergers, !errno || fail_with_errno(error, merge->path), error);
}

bool merge_has_new_pushes(struct merge *merge)
{
    uint64_t count = atomic_exchange(&merge->new_push_count, 0);
    mergers_sum(merge->mergers, &count, 1);
    return count > 0;
}

struct rank_news {
    int64_t first_loss_ns;
    uint64_t peer_count;
};

static void take_rank_news(uint32_t from, struct parcel *parcel, void *data)
{
    struct merge *merge = data;
    struct merged_rank *rank =
        &merge->ranks[mergers_first_rank(merge->mergers, from, merge->rank_count)];
    for (; parcel->next < parcel->end; rank++) {
        struct rank_news news = PARCEL_TAKE(parcel, struct rank_news);
        rank->first_loss_ns = news.first_loss_ns;
        struct run_clock *clock = (struct run_clock *)rank->clock;
        if (clock)
            clock->peer_count = MAX(clock->peer_count, (uint32_t)news.peer_count);
    }
}

void merge_fail_reading(struct merge *merge, const GError *error)
{
    g_mutex_lock(&merge->lock);
    merge->read_failure = merge->read_failure ? merge->read_failure : g_error_copy(error);
    g_mutex_unlock(&merge->lock);
}

bool merge_read(struct merge *merge, enum purpose purpose, GError **error)
{
    merge->purpose = purpose;
    open_shuffles(merge);
    shuffle_spread(merge->messages, merge->mergers, merge->rank_count);
    shuffle_spread(merge->part_collectives, merge->mergers, 0);
    if (purpose == FOR_CLOCKS)
        shuffle_spread(merge->arrivals, merge->mergers, 0);
    read_ranks(merge);
    g_autoptr(GError) failure = g_steal_pointer(&merge->read_failure);
    if (!mergers_agree(merge->mergers, !failure || fail(error, "%s", failure->message), error))
        return false;

    CLEANUP(bytes_release) ByteVector own = {0};
    for (uint32_t rank = merge->first_own_rank; rank < merge->end_own_rank; rank++) {
        struct rank_news news = {merge->ranks[rank].first_loss_ns, merge->ranks[rank].peer_count};
        PARCEL_PUT(&own, news);
    }
    mergers_share(merge->mergers, &own, take_rank_news, merge);
    return shuffle_exchange(merge->messages, error) && shuffle_exchange(merge->arrivals, error) &&
           mergers_agree(merge->mergers, append_file_flush(merge->scratch, NULL, error), error);
}

static void take_duration(uint32_t from, struct parcel *parcel, void *data)
{
    (void)from;
    int64_t *duration_ns = data, end_ns = PARCEL_TAKE(parcel, int64_t);
    *duration_ns = MAX(*duration_ns, end_ns);
}

/* Enough of a timeline to read this merger's rows back. It has one row even without ranks. */
static struct timeline *open_own_rows(struct merge *merge, GError **error)
{
    struct timeline_header *header = &merge->header;
    uint32_t first_row = merge_first_row(merge, merge->first_own_rank);
    uint32_t end_row = merge_first_row(merge, merge->end_own_rank);
    int64_t end_ns = 1;
    for (uint32_t row = first_row; row < end_row; row++)
        end_ns = MAX(end_ns, merge->rows[row].end_ns);
    mergers_share(merge->mergers, &(ByteVector){(uint8_t *)&end_ns, sizeof end_ns}, take_duration,
                  &header->duration_ns);
    while ((header->duration_ns - 1) >> header->root_shift >= TILE_CELLS)
        header->root_shift++;
    names_sum_calls(&merge->names, merge->mergers);

    header->ranks.count = merge->rank_count;
    header->rows = append_records(merge->out, merge->rows + first_row, MAX(end_row - first_row, 1),
                                  sizeof *merge->rows);
    header->text = append_extent(merge->out, "", 1);
    header->problems = append_extent(merge->out, "", 0);
    names_write_calls(&merge->names, merge->out, header);
    return append_file_end(merge->out, &header->size_bytes, error)
               ? timeline_open_draft(merge->out_fd, header, merge->path, error)
               : NULL;
}

struct second_half {
    struct merge *merge;
    const struct timeline *rows;
    struct index *index;
};

/* Side by side, so that a run of few ranks still keeps several cores busy. */
static void match_or_index(struct tasks *tasks, void *data)
{
    struct second_half *half = data;
    for (size_t task; tasks_next(tasks, &task);) {
        if (task == 0) {
            match_messages(half->merge);
            match_collectives(half->merge);
        } else {
            half->index = build_index(half->merge, half->rows);
        }
    }
}

static bool match_and_index(struct merge *merge, GError **error)
{
    g_autoptr(Timeline) rows = open_own_rows(merge, error);
    if (!mergers_agree(merge->mergers, rows != NULL, error))
        return false;
    progress_begin(&merge->progress, "matching and indexing",
                   shuffle_size_bytes(merge->messages) + shuffle_size_bytes(merge->arrivals) +
                       timeline_call_count(rows) / merge->mergers->count);
    struct second_half half = {merge, rows};
    workers_run(2, match_or_index, &half);
    build_index_across(half.index);
    return match_collectives_across(merge, error) && merge_check_scratch(merge, error) &&
           mergers_agree(merge->mergers, timeline_check(rows, error), error);
}

static bool fill(struct merge *merge, const struct merge_input *input, GError **error)
{
    if (input->retiming) {
        open_shuffles(merge);
        retime_fill(merge, input->retiming);
        return timeline_check(input->retiming->timeline, error) &&
               append_file_flush(merge->scratch, NULL, error);
    }
    if (input->importer) {
        open_shuffles(merge);
        return input->importer->fill(merge, input->path, error) &&
               append_file_flush(merge->scratch, NULL, error);
    }
    survey(merge);
    return correct_clocks(merge, error) && merge_read(merge, FOR_TIMELINE, error);
}

static void release(struct merge *merge)
{
    close_shuffles(merge);
    append_file_free(merge->out);
    communicators_release(&merge->communicators);
    names_release(&merge->names);
    flaws_release(&merge->flaws);
    clocks_release(&merge->clocks);
    clock_bounds_release(&merge->bounds);
    g_free(merge->collective_blocks.items);
    g_free(merge->lanes);
    g_free(merge->ranks);
    g_free(merge->rows);
}

enum result {
    MERGE_FAILED,
    MERGE_DONE,
    MERGE_FOUND_PUSHES,
};

/* Most runs have no message that goes backwards, so only a finished attempt looks for them. */
static enum result attempt(struct merge start, const struct merge_input *input,
                           struct draft_file *draft, bool is_last, GError **error)
{
    CLEANUP(release) struct merge merge = start;
    uint32_t part = merge.mergers->index;
    merge.out = append_file_new(merge.out_fd, merge.path, part ? 0 : sizeof merge.header);
    append_file_set_part(merge.out, part);
    names_init(&merge.names);
    clocks_init(&merge.clocks);
    if (!fill(&merge, input, error) || !match_and_index(&merge, error))
        return MERGE_FAILED;
    if (merge_has_new_pushes(&merge) && !is_last)
        return MERGE_FOUND_PUSHES;
    return assemble(&merge, draft, error) ? MERGE_DONE : MERGE_FAILED;
}

bool merge_run(const struct merge_input *input, struct mergers *mergers, struct draft_file *draft,
               const struct merge_observer *observer, GError **error)
{
    CLEANUP(draft_file_release) struct draft_file scratch = {0};
    CLEANUP(draft_file_release) struct draft_file part = {0};
    bool has_files = draft_file_create_scratch(&scratch, draft->path, error) &&
                     (!mergers->index || draft_file_create_scratch(&part, draft->path, error));
    if (!mergers_agree(mergers, has_files, error))
        return false;

    struct corrections corrections = {0};
    struct merge start = {
        .folder = input->folder,
        .mergers = mergers,
        .progress.observer = observer,
        .corrections = &corrections,
        .header.source.recording_id = input->id,
        .header.origin = input->importer   ? input->importer->origin
                         : input->retiming ? ORIGIN_PREDICTION
                                           : ORIGIN_RECORDING,
        .out_fd = mergers->index ? part.fd : draft->fd,
        .path = draft->path,
        .scratch_fd = scratch.fd,
    };
    enum result result = attempt(start, input, draft, !input->folder, error);
    if (result == MERGE_FOUND_PUSHES) {
        bool is_empty = ftruncate(start.out_fd, 0) == 0 || fail_with_errno(error, draft->path);
        corrections.has_pushes = true;
        result = mergers_agree(mergers, is_empty, error) ? attempt(start, input, draft, true, error)
                                                         : MERGE_FAILED;
    }
    observer_end_progress(observer);
    bytes_release(&corrections.fit);
    pushes_release(&corrections.pushes);
    return result == MERGE_DONE;
}
