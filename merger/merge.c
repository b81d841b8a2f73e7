#include "merger/merge.h"

#include "formats/checksum.h"
#include "formats/draft_file.h"
#include "formats/file_io.h"
#include "merger/import/import.h"
#include "merger/workers.h"

#include <errno.h>
#include <unistd.h>

void merge_make_ranks(struct merge *merge, uint32_t rank_count, uint32_t world_size)
{
    merge->rank_count = rank_count;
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
        merge->header.trust.missing_ranks += record->is_missing;
    }
    merge->rows = g_new0(struct timeline_row, merge->row_count);
    for (uint32_t rank = 0; rank < merge->rank_count; rank++) {
        const struct timeline_rank *record = &merge->ranks[rank].record;
        for (uint32_t thread = 0; thread < record->row_count; thread++)
            merge->rows[record->first_row + thread] =
                (struct timeline_row){.rank = rank, .thread = thread};
    }
}

void merge_add_trust(struct merge *merge, const struct timeline_trust *part)
{
    uint64_t *sums = (uint64_t *)&merge->header.trust;
    g_mutex_lock(&merge->lock);
    for (size_t index = 0; index < sizeof *part / sizeof *sums; index++)
        sums[index] += ((const uint64_t *)part)[index];
    g_mutex_unlock(&merge->lock);
}

static void write_tables(struct merge *merge)
{
    struct timeline_header *header = &merge->header;
    const struct timeline_trust *trust = &header->trust;
    header->source.is_complete =
        !trust->missing_ranks && !trust->unfinished_ranks && !trust->damaged_blocks;
    header->duration_ns = 1;
    for (uint32_t row = 0; row < merge->row_count; row++)
        header->duration_ns = MAX(header->duration_ns, merge->rows[row].end_ns);
    while ((header->duration_ns - 1) >> header->root_shift >= TILE_CELLS)
        header->root_shift++;

    header->ranks.count = merge->rank_count;
    header->rows = append_records(merge->out, merge->rows, merge->row_count, sizeof *merge->rows);
    header->communicators = communicators_write(&merge->communicators, merge->out);
    header->problems = problems_write(&merge->problems, &merge->names, merge->out);
    names_write(&merge->names, merge->out, header);
}

static bool end_file(struct merge *merge, GError **error)
{
    static const uint8_t slack[TIMELINE_SLACK_BYTES];
    append_bytes(merge->out, slack, sizeof slack);
    return append_file_flush(merge->out, &merge->header.size_bytes, error);
}

struct second_half {
    struct merge *merge;
    const struct timeline *rows;
};

/* Side by side, so that a run of few ranks still keeps several cores busy. */
static void match_or_index(struct tasks *tasks, void *data)
{
    const struct second_half *half = data;
    struct merge *merge = half->merge;
    for (size_t task; tasks_next(tasks, &task);) {
        if (task == 0) {
            match_messages(merge);
            match_collectives(merge);
        } else {
            merge->header.lanes = build_index(half->rows, merge->out, &merge->progress);
        }
    }
}

static bool match_and_index(struct merge *merge, const struct draft_file *draft, GError **error)
{
    g_autoptr(Timeline) rows = timeline_open_draft(draft->fd, &merge->header, draft->path, error);
    if (!rows)
        return false;
    progress_begin(&merge->progress, "matching and indexing",
                   shuffle_size_bytes(merge->messages) + shuffle_size_bytes(merge->arrivals) +
                       timeline_call_count(rows));
    workers_run(2, match_or_index, &(struct second_half){merge, rows});

    g_autofree struct timeline_rank *ranks = g_new(struct timeline_rank, merge->rank_count);
    for (uint32_t rank = 0; rank < merge->rank_count; rank++)
        ranks[rank] = merge->ranks[rank].record;
    merge->header.ranks = append_records(merge->out, ranks, merge->rank_count, sizeof *ranks);
    errno = MAX(shuffle_failure(merge->messages), shuffle_failure(merge->arrivals));
    return errno ? fail_with_errno(error, draft->path) : timeline_check(rows, error);
}

static bool run_stages(struct merge *merge, const struct merge_input *input,
                       struct draft_file *draft, GError **error)
{
    g_autofree char *output_folder = g_path_get_dirname(draft->path);
    if (merge->folder) {
        survey(merge);
        read_ranks(merge);
    } else if (!input->importer->fill(merge, input->path, error)) {
        return false;
    }
    resolve_symbols(merge, output_folder);
    write_tables(merge);
    if (!end_file(merge, error) || !append_file_flush(merge->scratch, NULL, error) ||
        !match_and_index(merge, draft, error) || !end_file(merge, error))
        return false;

    struct timeline_header *header = &merge->header;
    memcpy(header->magic, TIMELINE_MAGIC, sizeof header->magic);
    header->version = TIMELINE_VERSION;
    header->checksum = CHECKSUM_AFTER(header);
    if (!write_at(draft->fd, header, sizeof *header, 0))
        return fail_with_errno(error, draft->path);
    /* Renaming over a file makes ext4 write ours out first, which derived data does not need. */
    unlink(draft->path);
    return draft_file_commit(draft, error);
}

struct timeline *merge_run(const struct merge_input *input, struct draft_file *draft,
                           const struct merge_observer *observer, GError **error)
{
    CLEANUP(draft_file_release) struct draft_file scratch_file = {0};
    if (!draft_file_create(&scratch_file, draft->path, error))
        return NULL;
    draft_file_unlink(&scratch_file);
    struct append_file *scratch = append_file_new(scratch_file.fd, draft->path, 0);

    struct merge merge = {
        .folder = input->folder,
        .progress.observer = observer,
        .header.source.recording_id = input->id,
        .header.origin = input->importer ? input->importer->origin : ORIGIN_RECORDING,
        .scratch_fd = scratch_file.fd,
        .scratch = scratch,
        .clocks = clocks_new(),
        .out = append_file_new(draft->fd, draft->path, sizeof(struct timeline_header)),
        .messages = shuffle_new(scratch_file.fd, scratch, &merge.progress),
        .arrivals = shuffle_new(scratch_file.fd, scratch, &merge.progress),
    };
    names_init(&merge.names);

    bool is_done = run_stages(&merge, input, draft, error);
    if (observer->progress)
        observer->progress(NULL, 1, observer->data);

    shuffle_free(merge.messages);
    shuffle_free(merge.arrivals);
    append_file_free(scratch);
    append_file_free(merge.out);
    communicators_release(&merge.communicators);
    names_release(&merge.names);
    problems_release(&merge.problems);
    g_hash_table_unref(merge.clocks);
    g_free(merge.ranks);
    g_free(merge.rows);
    return is_done ? timeline_open_fd(draft->fd, draft->path, error) : NULL;
}
