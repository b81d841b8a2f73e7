#include "merger/retime.h"

#include "formats/message_tree.h"
#include "formats/row_writer.h"
#include "merger/endpoints.h"
#include "merger/import/import.h"
#include "merger/workers.h"

struct job {
    struct merge *merge;
    const struct retiming *retiming;
};

struct copier {
    struct merge *merge;
    const struct retiming *retiming;
    const struct timeline *old;
    uint32_t row;
    uint64_t *hints; /* by row */
    struct timeline_series series;
    struct call_block block;
    struct row_writer writer;
    struct message_writer messages;
    struct outbox arrivals;
    struct timeline_trust trust;
};

static int64_t new_time_ns(struct copier *copier, uint32_t row, int64_t time_ns)
{
    return copier->retiming->new_time_ns(copier->retiming->data, row, time_ns, &copier->hints[row]);
}

static void copy_arrivals(struct copier *copier)
{
    const struct call_block *block = &copier->writer.block;
    for (size_t at = 0; at < block->collectives.count; at++) {
        const struct collective_part *part = &block->collectives.items[at];
        if ((uint64_t)part->call >= block->calls.count ||
            (uint64_t)part->communicator >= copier->old->header.communicators.count)
            continue;
        const struct call *call = &block->calls.items[part->call];
        if (communicators_size(&copier->merge->communicators, (uint32_t)part->communicator) > 1)
            arrival_put(&copier->arrivals, (uint32_t)part->communicator, (uint64_t)part->ordinal,
                        copier->old->sites[call->site].kind, copier->writer.row.thread,
                        call->begin_ns);
        else
            copier->trust.matched_collectives++;
    }
}

/* All blocks but a row's last are full, so the new ones have the same calls. */
static void copy_block(struct copier *copier, const struct call_block_entry *entry)
{
    struct row_writer *writer = &copier->writer;
    const struct call_block *block = &copier->block;
    call_block_read(&copier->block, copier->old, entry, PART_CALLS | PART_ALL_DETAILS);
    for (size_t at = 0, fold = 0; at < block->calls.count; at++) {
        const struct call *call = &block->calls.items[at];
        uint32_t kind = copier->old->sites[call->site].kind;
        int64_t begin_ns = new_time_ns(copier, copier->row, call->begin_ns);
        int64_t end_ns = new_time_ns(copier, copier->row, call->end_ns);
        begin_ns = MAX(begin_ns, writer->row.end_ns);
        row_writer_add_call(writer, (uint32_t)call->site, kind, begin_ns,
                            MAX(end_ns, begin_ns + 1));
        if (fold < block->folds.count && (size_t)block->folds.items[fold].call == at)
            row_writer_add_fold(writer, kind, block->folds.items[fold++].count);
    }
    for (size_t at = 0; at < block->transfers.count; at++)
        row_writer_add_transfer(writer, block->transfers.items[at]);
    for (size_t at = 0; at < block->completions.count; at++)
        *VECTOR_ADD(writer->block.completions) = block->completions.items[at];
    for (size_t at = 0; at < block->collectives.count; at++)
        *VECTOR_ADD(writer->block.collectives) = block->collectives.items[at];
    copy_arrivals(copier);
    progress_advance(&copier->merge->progress, block->calls.count);
}

static void copy_event(const struct event *old, void *data)
{
    struct copier *copier = data;
    struct event event = *old;
    event.begin_ns = new_time_ns(copier, copier->row, old->begin_ns);
    if (old->length_ns) {
        event.length_ns =
            new_time_ns(copier, copier->row, old->begin_ns + old->length_ns) - event.begin_ns;
        event.amount = share_of(old->amount, event.length_ns, old->length_ns);
    }
    row_writer_add_event(&copier->writer, copier->series.type, (uint32_t)copier->series.index,
                         event);
}

static void copy_row(struct copier *copier, uint32_t index)
{
    const struct timeline *old = copier->old;
    struct timeline_row row = timeline_row(old, copier->row = index);
    row_writer_start(&copier->writer, copier->merge->out, row.rank, row.thread);
    for (uint64_t at = 0; at < row.blocks.count; at++) {
        struct call_block_entry entry = row_block_entry(old, &row, at);
        copy_block(copier, &entry);
    }
    for (uint64_t at = 0; at < row.series.count; at++) {
        copier->series = TIMELINE_RECORD(old, struct timeline_series, row.series, at);
        if (copier->series.type >= SERIES_REGIONS && copier->series.type <= SERIES_TEAM_WORK)
            series_visit((struct series_range){old, copier->series.nodes, 0, INT64_MAX}, copy_event,
                         copier);
    }
    row_writer_finish(&copier->writer);
    struct timeline_row *new = &copier->merge->rows[index];
    int64_t end_ns = new_time_ns(copier, index, row.end_ns);
    *new = copier->writer.row;
    new->ends_in_call = row.ends_in_call;
    new->begin_ns = new_time_ns(copier, index, row.begin_ns);
    new->end_ns = MAX(new->end_ns, end_ns);
    new->work_begin_ns = new_time_ns(copier, index, row.work_begin_ns);
    new->work_end_ns = new_time_ns(copier, index, row.work_end_ns);
}

static struct message moved_message(struct copier *copier, struct message message)
{
    uint32_t row_count = copier->old->row_count;
    uint32_t sender = message.sender_row < row_count ? message.sender_row : message.receiver_row;
    uint32_t receiver = message.receiver_row < row_count ? message.receiver_row : sender;
    if (sender >= row_count)
        return message;
    int64_t received_ns = new_time_ns(copier, receiver, message.received_ns);
    message.posted_ns = new_time_ns(copier, receiver, message.posted_ns);
    message.sent_ns = new_time_ns(copier, sender, message.sent_ns);
    message.received_ns = MAX(received_ns, message.sent_ns);
    return message;
}

static struct record_list copy_messages(struct copier *copier, struct record_list tree)
{
    struct message messages[MESSAGES_PER_BLOCK];
    for (uint64_t at = 0; at < tree.count; at++) {
        struct message_node node = TIMELINE_RECORD(copier->old, struct message_node, tree, at);
        size_t count = node.child_count ? 0 : message_leaf_read(copier->old, &node, messages);
        for (size_t index = 0; index < count; index++)
            message_writer_add(&copier->messages, moved_message(copier, messages[index]));
    }
    return message_writer_finish(&copier->messages);
}

static struct extent copy_extent(const struct copier *copier, struct extent extent)
{
    const uint8_t *bytes = extent.size_bytes ? timeline_bytes(copier->old, extent) : NULL;
    return bytes ? append_extent(copier->merge->out, bytes, extent.size_bytes) : (struct extent){0};
}

static void copy_ranks(struct tasks *tasks, void *data)
{
    const struct job *job = data;
    const struct timeline *old = job->retiming->timeline;
    g_autofree struct copier *copier = g_new0(struct copier, 1);
    g_autofree uint64_t *hints = g_new0(uint64_t, old->row_count);
    *copier = (struct copier){job->merge,
                              job->retiming,
                              old,
                              .hints = hints,
                              .messages.file = job->merge->out,
                              .arrivals.shuffle = job->merge->arrivals};
    for (size_t rank; tasks_next(tasks, &rank);) {
        struct timeline_rank was = timeline_rank(old, (uint32_t)rank);
        struct timeline_rank *record = &job->merge->ranks[rank].record;
        copier->arrivals.source = (uint32_t)rank;
        for (uint32_t thread = 0; thread < record->row_count; thread++)
            copy_row(copier, record->first_row + thread);
        outbox_flush(&copier->arrivals);
        record->host = was.host;
        record->is_missing = was.is_missing;
        record->message_tree = copy_messages(copier, was.message_tree);
        record->facts = copy_extent(copier, was.facts);
        record->topology = copy_extent(copier, was.topology);
    }
    merge_add_trust(job->merge, &copier->trust);
    call_block_release(&copier->block);
    row_writer_release(&copier->writer);
    message_writer_release(&copier->messages);
    outbox_release(&copier->arrivals);
}

void retime_fill(struct merge *merge, const struct retiming *retiming)
{
    const struct timeline *old = retiming->timeline;
    g_autofree uint32_t *thread_counts = g_new(uint32_t, old->rank_count);
    for (uint32_t rank = 0; rank < old->rank_count; rank++)
        thread_counts[rank] = timeline_rank(old, rank).row_count;
    import_lay_out(merge, old->rank_count, thread_counts);
    names_copy(&merge->names, old);
    communicators_copy(&merge->communicators, old);
    merge->header.trust = old->header.trust;
    merge->header.trust.matched_collectives = merge->header.trust.unmatched_collectives = 0;
    merge->header.start_unix_ns = old->header.start_unix_ns;
    merge->header.spawned_ranks = old->header.spawned_ranks;
    g_autofree char *name =
        g_strconcat(timeline_text(old, old->header.program), " (predicted)", NULL);
    merge->header.program = names_text(&merge->names, name);
    progress_begin(&merge->progress, "writing the prediction", timeline_call_count(old));
    workers_run(old->rank_count, copy_ranks, &(struct job){merge, retiming});
}

bool retime_save(const struct retiming *retiming, const char *path,
                 const struct merge_observer *observer, GError **error)
{
    CLEANUP(draft_file_release) struct draft_file draft = {0};
    uint64_t id = hash_bytes(path, strlen(path), retiming->timeline->header.source.recording_id);
    return draft_file_create(&draft, path, error) &&
           merge_run(&(struct merge_input){.id = id, .retiming = retiming},
                     &(struct mergers){.count = 1}, &draft, observer, error);
}
