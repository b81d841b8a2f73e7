/* Reads each rank once: writes its rows, links its requests, and passes on what needs matching. */
#include "formats/row_writer.h"
#include "merger/rank_ids.h"
#include "merger/receive_queue.h"
#include "merger/workers.h"

/* Over thirty years, and far from overflow. */
#define MAX_TIME_NS (1LL << 60)
#define NOT_A_RECEIVE (-1)

struct thread_pass {
    struct call_reader reader;
    struct row_writer writer;
    bool has_call;
};

struct rank_pass {
    struct merge *merge;
    struct merged_rank *rank;
    struct run_clock clock;
    uint32_t tick_shift;
    struct rank_ids ids;
    VECTOR(struct thread_pass) threads;
    struct int_map open_requests; /* to the number of the opening call, and of its receive */
    struct receive_queue receives;
    struct outbox sends;
    struct outbox arrivals;
    struct timeline_trust trust;
};

/* A call on its way into its row. */
struct placed_call {
    const struct recorded_call *recorded;
    const struct communicator_view *communicator;
    struct row_writer *writer;
    uint32_t thread;
    int64_t index;
    int64_t begin_ns;
    int64_t end_ns;
};

HOT_INLINE int64_t to_ns(const struct rank_pass *pass, uint64_t time)
{
    int64_t time_ns = clock_to_ns(&pass->clock, time << pass->tick_shift);
    return MIN(time_ns, MAX_TIME_NS);
}

HOT_INLINE int32_t add_transfer(const struct placed_call *call, enum role role,
                                const struct recorded_transfer *transfer)
{
    int32_t peer = world_rank_of(call->communicator, transfer->peer);
    row_writer_add_transfer(call->writer,
                            (struct transfer){call->index, role, call->communicator->id, peer,
                                              transfer->tag, transfer->size_bytes});
    return peer;
}

HOT_INLINE void take_send(struct rank_pass *pass, const struct placed_call *call)
{
    const struct recorded_transfer *send = &call->recorded->send;
    int32_t receiver = add_transfer(call, ROLE_SEND, send);
    if (LIKELY(receiver >= 0))
        send_end_put(&pass->sends, (uint32_t)receiver,
                     (struct send_end){call->thread, call->communicator->id, (uint32_t)send->tag,
                                       send->size_bytes, call->begin_ns});
    else
        pass->trust.unmatched_messages += receiver != PEER_NONE;
}

HOT_INLINE int64_t take_receive(struct rank_pass *pass, const struct placed_call *call)
{
    const struct recorded_call *recorded = call->recorded;
    if (add_transfer(call, ROLE_RECEIVE, &recorded->receive) == PEER_NONE)
        return NOT_A_RECEIVE;
    uint64_t number = receive_queue_post(&pass->receives, call->communicator, &recorded->receive,
                                         call->thread, call->begin_ns);
    if (recorded->ending == ENDING_RETURNED)
        receive_queue_complete(&pass->receives, number, OUTCOME_COMPLETED, &recorded->result,
                               call->thread, call->end_ns);
    return (int64_t)number;
}

HOT_INLINE void take_collective(struct rank_pass *pass, const struct placed_call *call)
{
    const struct recorded_call *recorded = call->recorded;
    const struct communicator_view *communicator = call->communicator;
    *VECTOR_ADD(call->writer->block.collectives) = (struct collective_part){
        .call = call->index,
        .communicator = communicator->id,
        .ordinal = (int64_t)recorded->ordinal,
        .root = world_rank_of(communicator, recorded->root),
        .operation = recorded->shape.operation,
        .sent_bytes = recorded->sent_bytes,
        .received_bytes = recorded->received_bytes,
    };
    if (communicator->size > 1)
        arrival_put(&pass->arrivals, communicator->id, recorded->ordinal, recorded->shape.kind,
                    call->thread, call->begin_ns);
    else if (communicator->size == 1)
        pass->trust.matched_collectives++;
    else
        pass->trust.unmatched_collectives++;
}

HOT_INLINE void take_completion(struct rank_pass *pass, const struct placed_call *call,
                                const struct recorded_completion *completion)
{
    struct int_map_entry *open = int_map_find(&pass->open_requests, completion->request);
    if (UNLIKELY(!open))
        return;
    *VECTOR_ADD(call->writer->block.completions) =
        (struct completion){call->index, completion->outcome,
                            (int64_t)(completion->request >> REQUEST_NUMBER_BITS), open->first};
    if (UNLIKELY(completion->outcome == OUTCOME_AWAITED))
        return;
    if (open->second != NOT_A_RECEIVE)
        receive_queue_complete(&pass->receives, (uint64_t)open->second, completion->outcome,
                               &completion->result, call->thread, call->end_ns);
    int_map_remove(&pass->open_requests, open);
}

HOT_INLINE void take_arguments(struct rank_pass *pass, const struct placed_call *call)
{
    const struct recorded_call *recorded = call->recorded;
    unsigned layout = recorded->shape.layout;
    int64_t receive = NOT_A_RECEIVE;
    if (layout & LAYOUT_SENDS)
        take_send(pass, call);
    if (layout & LAYOUT_RECEIVES)
        receive = take_receive(pass, call);
    if (layout & LAYOUT_COLLECTIVE)
        take_collective(pass, call);
    if (UNLIKELY(layout & LAYOUT_PROBES)) {
        add_transfer(call, ROLE_PROBE, &recorded->receive);
        if (recorded->result.got == GOT_ALL)
            add_transfer(call, ROLE_FOUND, &recorded->result.transfer);
    }
    if (UNLIKELY(!layout && call->communicator->id))
        add_transfer(call, ROLE_USE, &(struct recorded_transfer){PEER_NONE});
    if (recorded->ending == ENDING_OPENED_REQUEST) {
        struct int_map_entry *open = int_map_get(&pass->open_requests, recorded->request);
        open->first = (int64_t)call->writer->row.call_count - 1;
        open->second = receive;
    }
}

RARE static void take_loss(struct rank_pass *pass, struct row_writer *writer, int64_t until_ns)
{
    int64_t since_ns = writer->row.end_ns;
    pass->rank->first_loss_ns = MIN(pass->rank->first_loss_ns, since_ns);
    if (writer->row.call_count && since_ns < until_ns)
        row_writer_add_call(writer, 0, KIND_UNRECORDED, since_ns, until_ns);
    receive_queue_note_loss(&pass->receives, until_ns);
}

HOT_INLINE void take_call(struct rank_pass *pass, struct thread_pass *thread)
{
    const struct recorded_call *recorded = &thread->reader.call;
    struct timeline_row *row = &thread->writer.row;
    int64_t begin_ns = to_ns(pass, recorded->begin_time), end_ns = to_ns(pass, recorded->end_time);
    if (UNLIKELY(recorded->follows_loss))
        take_loss(pass, &thread->writer, begin_ns);
    if (UNLIKELY(recorded->ending == ENDING_IN_PROGRESS)) {
        end_ns = MIN(pass->merge->end_ns, MAX_TIME_NS);
        row->ends_in_call = true;
        pass->trust.calls_in_progress++;
    }
    begin_ns = MAX(begin_ns, row->end_ns);
    end_ns = MAX(end_ns, begin_ns + 1);
    if (UNLIKELY(recorded->shape.call_class == CLASS_STARTUP))
        row->work_begin_ns = end_ns;
    if (UNLIKELY(recorded->shape.call_class == CLASS_SHUTDOWN))
        row->work_end_ns = begin_ns;

    struct placed_call call = {
        .recorded = recorded,
        .communicator = recorded->shape.communicator,
        .writer = &thread->writer,
        .thread = row->thread,
        .index = row_writer_add_call(&thread->writer, recorded->shape.site, recorded->shape.kind,
                                     begin_ns, end_ns),
        .begin_ns = begin_ns,
        .end_ns = end_ns,
    };
    if (UNLIKELY(recorded->ending == ENDING_FAILED))
        add_transfer(&call, ROLE_FAILED, &(struct recorded_transfer){PEER_NONE});
    else
        take_arguments(pass, &call);
    for (size_t index = 0; index < recorded->completions.count; index++)
        take_completion(pass, &call, &recorded->completions.items[index]);
}

/* Calls are taken in the order of their starts, which is the order in which MPI matches them. */
static struct thread_pass *earliest_thread(const struct rank_pass *pass, size_t thread_count)
{
    struct thread_pass *earliest = NULL;
    for (size_t index = 0; index < thread_count; index++) {
        struct thread_pass *thread = &pass->threads.items[index];
        if (thread->has_call &&
            (!earliest || thread->reader.call.begin_time < earliest->reader.call.begin_time))
            earliest = thread;
    }
    return earliest;
}

static void take_calls(struct rank_pass *pass, size_t thread_count)
{
    for (struct thread_pass *thread; (thread = earliest_thread(pass, thread_count));) {
        do {
            take_call(pass, thread);
            thread->has_call = call_reader_next(&thread->reader);
            if (UNLIKELY(thread->reader.blocks.stored_bytes)) {
                progress_advance(&pass->merge->progress, thread->reader.blocks.stored_bytes);
                thread->reader.blocks.stored_bytes = 0;
            }
        } while (thread_count == 1 && thread->has_call);
    }
}

static void finish_row(struct rank_pass *pass, struct thread_pass *thread)
{
    struct row_writer *writer = &thread->writer;
    struct timeline_row *row = &writer->row;
    row_writer_finish(writer);
    row->work_begin_ns = MAX(row->work_begin_ns, row->begin_ns);
    row->work_end_ns = row->work_end_ns ? row->work_end_ns : row->end_ns;
    pass->merge->rows[pass->rank->record.first_row + row->thread] = *row;
    pass->trust.unrecorded_calls += thread->reader.blocks.position.unrecorded_calls;
    for (uint32_t kind = KIND_FIRST_CALL; kind < writer->totals.by_kind.count; kind++)
        names_count_calls(&pass->merge->names, kind,
                          (uint64_t)writer->totals.by_kind.items[kind].count);
}

static void read_file(struct rank_pass *pass, uint32_t rank, struct recording_file *file)
{
    struct merge *merge = pass->merge;
    pass->rank = &merge->ranks[rank];
    pass->clock = *pass->rank->clock;
    pass->tick_shift = file->header.tick_shift;
    pass->sends.source = pass->arrivals.source = rank;
    rank_ids_load(&pass->ids, merge, file);
    receive_queue_start(&pass->receives, rank);

    /* A running rank may have gained threads since the survey. */
    uint32_t thread_count = (uint32_t)MIN(file->streams.count, pass->rank->record.row_count);
    for (uint32_t index = 0; index < thread_count; index++) {
        if (index == pass->threads.count)
            *VECTOR_ADD(pass->threads) = (struct thread_pass){0};
        struct thread_pass *thread = &pass->threads.items[index];
        row_writer_start(&thread->writer, merge->out, rank, index);
        call_reader_start(&thread->reader, file, index, rank_ids_resolve, &pass->ids);
        thread->has_call = call_reader_next(&thread->reader);
    }
    take_calls(pass, thread_count);
    for (uint32_t index = 0; index < thread_count; index++)
        finish_row(pass, &pass->threads.items[index]);

    receive_queue_finish(&pass->receives);
    outbox_flush(&pass->sends);
    outbox_flush(&pass->arrivals);
    int_map_clear(&pass->open_requests);
    pass->trust.unmatched_messages += pass->receives.unmatched_count;
    pass->trust.uncertain_messages += pass->receives.uncertain_count;
    pass->trust.damaged_blocks += file->damage->len;
    for (guint index = 0; index < file->damage->len; index++)
        problems_add(&merge->problems, rank, "%s", (char *)file->damage->pdata[index]);
}

static void release_pass(struct rank_pass *pass)
{
    for (size_t index = 0; index < pass->threads.count; index++) {
        call_reader_release(&pass->threads.items[index].reader);
        row_writer_release(&pass->threads.items[index].writer);
    }
    g_free(pass->threads.items);
    rank_ids_release(&pass->ids);
    int_map_release(&pass->open_requests);
    receive_queue_release(&pass->receives);
    outbox_release(&pass->sends);
    outbox_release(&pass->arrivals);
}

static void read_some_ranks(struct tasks *tasks, void *data)
{
    struct merge *merge = data;
    CLEANUP(release_pass)
    struct rank_pass pass = {
        .merge = merge,
        .receives.in_order.shuffle = merge->messages,
        .receives.late_outbox.shuffle = merge->messages,
        .sends.shuffle = merge->messages,
        .arrivals.shuffle = merge->arrivals,
    };
    for (size_t rank; tasks_next(tasks, &rank) && !append_file_has_failed(merge->out);) {
        if (merge->ranks[rank].record.is_missing)
            continue;
        g_autofree char *path = rank_file_path(merge->folder->path, (uint32_t)rank);
        g_autoptr(GError) error = NULL;
        g_autoptr(RecordingFile) file = recording_file_open(path, &error);
        if (file) {
            read_file(&pass, (uint32_t)rank, file);
        } else {
            problems_add(&merge->problems, (uint32_t)rank, "%s", error->message);
            merge->ranks[rank].record.is_missing = true;
            pass.trust.missing_ranks++;
        }
    }
    merge_add_trust(merge, &pass.trust);
}

void read_ranks(struct merge *merge)
{
    progress_begin(&merge->progress, "reading", merge->recorded_bytes);
    workers_run(merge->rank_count, read_some_ranks, merge);
}
