/* Learns what must be known of all ranks before any rank's calls are read. */
#include "formats/checksum.h"
#include "formats/definition_reader.h"
#include "formats/recording_encode.h"
#include "merger/survey_share.h"
#include "merger/workers.h"

#include <inttypes.h>

struct survey {
    struct merge *merge;
    const uint32_t *ranks; /* of its share that have a file */
    struct findings findings;
};

/* A sum, so that the order of the files does not count. */
static void add_to_source(struct timeline_source *source, const struct recording_file *file)
{
    source->content_hash += file->content_hash;
    source->touch_hash += hash_number((uint64_t)file->touch_ns, file->header.rank);
}

struct recording_file *survey_open_rank(const struct recording_folder *folder, uint32_t rank,
                                        GError **error)
{
    const struct world *world = recording_folder_world(folder, rank);
    g_autofree char *path = recording_folder_rank_path(folder, rank);
    g_autoptr(RecordingFile) file = recording_file_open(path, error);
    if (!file)
        return NULL;
    if (file->header.world_id != world->header.world_id ||
        file->header.rank_count != world->header.rank_count) {
        fail(error, "%s: belongs to another run", path);
    } else if (file->header.rank != rank - world->first_rank) {
        fail(error, "%s: holds rank %" PRIu32, path, file->header.rank);
    } else {
        file->header.rank = rank;
        return g_steal_pointer(&file);
    }
    return NULL;
}

static void report_absent_files(struct flaws *flaws, const struct world *world,
                                const GArray *listed)
{
    uint32_t first = 0, count = world->header.rank_count;
    for (guint index = 0; index <= listed->len && first < count; index++) {
        uint32_t end =
            index < listed->len ? MIN(g_array_index(listed, uint32_t, index), count) : count;
        if (first < end) {
            g_autofree char *path = rank_file_path(world->path, first);
            g_autofree char *more =
                g_strdup_printf(", as are the files up to rank %" PRIu32, end - 1);
            flaws_add(flaws, world->first_rank + first, "%s: missing%s", path,
                      end - first > 1 ? more : "");
        }
        first = end + 1;
    }
}

/* The ranks of all worlds that have a file. */
static GArray *list_ranks(const struct recording_folder *folder, struct flaws *flaws)
{
    GArray *ranks = g_array_new(false, false, sizeof(uint32_t));
    for (size_t at = 0; at < folder->worlds.count; at++) {
        const struct world *world = &folder->worlds.items[at];
        g_autoptr(GError) error = NULL;
        g_autoptr(GArray) listed = list_rank_files(world->path, &error);
        if (!listed) {
            flaws_add(flaws, world->first_rank, "%s", error->message);
            continue;
        }
        report_absent_files(flaws, world, listed);
        for (guint index = 0; index < listed->len; index++) {
            uint32_t own = g_array_index(listed, uint32_t, index), rank = world->first_rank + own;
            g_autofree char *stray =
                own < world->header.rank_count ? NULL : rank_file_path(world->path, own);
            if (stray)
                flaws_add(flaws, rank, "%s: belongs to another run", stray);
            else
                g_array_append_val(ranks, rank);
        }
    }
    return ranks;
}

struct timeline_source survey_source(const struct recording_folder *folder)
{
    struct timeline_source source = {.recording_id = folder->id};
    CLEANUP(flaws_release) struct flaws unused = {0};
    g_autoptr(GArray) ranks = list_ranks(folder, &unused);
    for (guint index = 0; index < ranks->len; index++) {
        g_autoptr(RecordingFile) file =
            survey_open_rank(folder, g_array_index(ranks, uint32_t, index), NULL);
        if (file)
            add_to_source(&source, file);
    }
    return source;
}

static void take_definition(struct survey *survey, const struct definition *definition,
                            uint32_t rank)
{
    struct merge *merge = survey->merge;
    struct timeline_rank *record = &merge->ranks[rank].record;
    /* A thread that was only sampled has no stream. */
    if (definition->type == DEFINITION_FACT && definition->id <= MAX_STREAMS)
        record->row_count = MAX(record->row_count, (uint32_t)definition->id);
    if (definition->type == DEFINITION_FACT || definition->type == DEFINITION_MODULE)
        return;
    g_mutex_lock(&merge->lock);
    if (definition->type == DEFINITION_COMMUNICATOR)
        communicators_add_member(&merge->communicators, &definition->communicator, rank);
    else if (definition->type == DEFINITION_CALL)
        findings_add_call(&survey->findings, definition->text, (uint32_t)definition->id,
                          definition->call_class);
    else if (definition->type == DEFINITION_LABEL || definition->type == DEFINITION_COUNTER)
        findings_add_text(&survey->findings, definition->text);
    g_mutex_unlock(&merge->lock);
}

static void take_file(struct survey *survey, struct recording_file *file,
                      struct block_reader *reader)
{
    struct merge *merge = survey->merge;
    const struct recording_header *header = &file->header;
    struct merged_rank *rank = &merge->ranks[header->rank];
    g_autofree char *host = g_strndup(header->host, sizeof header->host);
    struct run_clock clock = clock_of_file(file);
    rank->record.row_count = (uint32_t)file->streams.count;
    rank->surveyed_time = file->last_time;

    g_mutex_lock(&merge->lock);
    findings_add_text(&survey->findings, host);
    rank->clock = clocks_add(&merge->clocks, &clock);
    add_to_source(&merge->header.source, file);
    merge->recorded_bytes += file->size_bytes;
    merge->header.trust.unfinished_ranks += header->state != RECORDING_FINISHED;
    g_mutex_unlock(&merge->lock);
    if (header->state == RECORDING_STOPPED)
        flaws_add(&merge->flaws, header->rank, "%s: %s: %s", file->path,
                  file->totals.count ? "only totals were kept of a part"
                                     : "recording stopped early",
                  stop_cause_text((int)header->stop_cause));

    struct definition definition = {0};
    block_reader_start(reader, file, &file->definitions);
    while (definition_next(reader, &definition))
        take_definition(survey, &definition, header->rank);
}

static void survey_ranks(struct tasks *tasks, void *data)
{
    struct survey *survey = data;
    struct merge *merge = survey->merge;
    CLEANUP(block_reader_release) struct block_reader reader = {0};
    for (size_t task; tasks_next(tasks, &task); progress_advance(&merge->progress, 1)) {
        g_autoptr(GError) error = NULL;
        g_autoptr(RecordingFile) file =
            survey_open_rank(merge->folder, survey->ranks[task], &error);
        if (file)
            take_file(survey, file, &reader);
        else if (error_is_shortage(error))
            merge_fail_reading(merge, error);
        else
            flaws_add(&merge->flaws, survey->ranks[task], "%s", error->message);
    }
}

void survey(struct merge *merge)
{
    const struct recording_header *first = &merge->folder->header;
    merge_make_ranks(merge, merge->folder->rank_count, first->rank_count);

    /* Listing a large folder is slow, so only one merger does. */
    CLEANUP(bytes_release) ByteVector listed = {0};
    if (!merge->mergers->index) {
        g_autoptr(GArray) ranks = list_ranks(merge->folder, &merge->flaws);
        bytes_append(&listed, ranks->data, ranks->len * sizeof(uint32_t));
    }
    mergers_broadcast(merge->mergers, &listed);
    const uint32_t *ranks = (const uint32_t *)listed.items;
    size_t begin = 0, end = listed.count / sizeof *ranks;
    while (begin < end && ranks[begin] < merge->first_own_rank)
        begin++;
    while (begin < end && ranks[end - 1] >= merge->end_own_rank)
        end--;

    struct survey survey = {merge, begin < end ? ranks + begin : NULL};
    findings_init(&survey.findings);
    progress_begin(&merge->progress, "surveying", end - begin);
    workers_run(end - begin, survey_ranks, &survey);
    communicators_renumber(&merge->communicators);
    survey_share(merge, &survey.findings);
    findings_release(&survey.findings);
    merge->mergers->traffic.file_count = end - begin;
    mergers_sum(merge->mergers, &merge->header.source.content_hash, 1);
    mergers_sum(merge->mergers, &merge->header.source.touch_hash, 1);

    merge_make_rows(merge);
    merge->header.start_unix_ns = clocks_align(&merge->clocks);
    merge->header.trust.clock_count = merge->mergers->index ? 0 : merge->clocks.all->len;
    g_autofree char *program = g_strndup(first->program, sizeof first->program);
    merge->header.program = names_text(&merge->names, program);
}
