#include "merger/merge.h"

#include "formats/checksum.h"
#include "formats/draft_file.h"
#include "formats/file_io.h"

#include <errno.h>

void merge_add_trust(struct merge *merge, const struct timeline_trust *part)
{
    uint64_t *sums = (uint64_t *)&merge->header.trust;
    g_mutex_lock(&merge->lock);
    for (size_t index = 0; index < sizeof *part / sizeof *sums; index++)
        sums[index] += ((const uint64_t *)part)[index];
    g_mutex_unlock(&merge->lock);
}

static bool read_and_match(struct merge *merge, const char *path, GError **error)
{
    CLEANUP(draft_file_release) struct draft_file scratch_file = {0};
    if (!draft_file_create(&scratch_file, path, error))
        return false;
    draft_file_unlink(&scratch_file);
    struct append_file *scratch = append_file_new(scratch_file.fd, path, 0);
    merge->messages = shuffle_new(scratch_file.fd, scratch, &merge->progress);
    merge->arrivals = shuffle_new(scratch_file.fd, scratch, &merge->progress);

    read_ranks(merge);
    bool is_done =
        append_file_flush(scratch, NULL, error) && append_file_flush(merge->out, NULL, error);
    if (is_done) {
        progress_begin(&merge->progress, "matching",
                       shuffle_size_bytes(merge->messages) + shuffle_size_bytes(merge->arrivals));
        match_messages(merge);
        match_collectives(merge);
        errno = MAX(shuffle_failure(merge->messages), shuffle_failure(merge->arrivals));
        is_done = !errno || fail_with_errno(error, path);
    }
    shuffle_free(merge->messages);
    shuffle_free(merge->arrivals);
    append_file_free(scratch);
    return is_done;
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

    g_autofree struct timeline_rank *ranks = g_new(struct timeline_rank, merge->rank_count);
    for (uint32_t rank = 0; rank < merge->rank_count; rank++)
        ranks[rank] = merge->ranks[rank].record;
    header->ranks = append_records(merge->out, ranks, merge->rank_count, sizeof *ranks);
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

static bool add_index(struct merge *merge, const struct draft_file *draft, GError **error)
{
    if (!end_file(merge, error))
        return false;
    g_autoptr(Timeline) rows = timeline_open_draft(draft->fd, &merge->header, draft->path, error);
    if (!rows)
        return false;
    merge->header.lanes = build_index(rows, merge->out, &merge->progress);
    return timeline_check(rows, error) && end_file(merge, error);
}

static bool run_stages(struct merge *merge, struct draft_file *draft, GError **error)
{
    survey(merge);
    if (!read_and_match(merge, draft->path, error))
        return false;
    g_autofree char *output_folder = g_path_get_dirname(draft->path);
    resolve_symbols(merge, output_folder);
    write_tables(merge);
    if (!add_index(merge, draft, error))
        return false;

    struct timeline_header *header = &merge->header;
    memcpy(header->magic, TIMELINE_MAGIC, sizeof header->magic);
    header->version = TIMELINE_VERSION;
    header->checksum = CHECKSUM_AFTER(header);
    if (!write_at(draft->fd, header, sizeof *header, 0))
        return fail_with_errno(error, draft->path);
    return draft_file_commit(draft, error);
}

struct timeline *merge_recording(const struct recording_folder *folder, struct draft_file *draft,
                                 const struct merge_observer *observer, GError **error)
{
    struct merge merge = {
        .folder = folder,
        .progress.observer = observer,
        .rank_count = folder->header.rank_count,
        .ranks = g_new0(struct merged_rank, folder->header.rank_count),
        .header.source.recording_id = folder->id,
        .clocks = clocks_new(),
        .out = append_file_new(draft->fd, draft->path, sizeof(struct timeline_header)),
    };
    names_init(&merge.names);
    communicators_init(&merge.communicators, merge.rank_count);

    bool is_done = run_stages(&merge, draft, error);
    if (observer->progress)
        observer->progress(NULL, 1, observer->data);

    append_file_free(merge.out);
    communicators_release(&merge.communicators);
    names_release(&merge.names);
    problems_release(&merge.problems);
    g_hash_table_unref(merge.clocks);
    g_free(merge.ranks);
    g_free(merge.rows);
    return is_done ? timeline_open_fd(draft->fd, draft->path, error) : NULL;
}
