/* Reads each rank's calls in order and links its requests. That has two products: the rank's rows,
 * and the ends that matching needs. With cores to spare, two workers read the rank, one for each.
 */
#include "merger/call_to_ends.h"
#include "merger/call_to_row.h"
#include "merger/folded_polls.h"
#include "merger/open_requests.h"
#include "merger/persistent_requests.h"
#include "merger/rank_ids.h"
#include "merger/workers.h"

/* Over thirty years, and far from overflow. */
#define MAX_TIME_NS (1LL << 60)
#define MAX_HEARTBEAT_GAP_NS 100000000

enum product {
    PRODUCT_ROWS = 1,
    PRODUCT_ENDS = 2,
};

struct thread_pass {
    struct call_reader reader;
    struct row_writer writer;
    int64_t end_ns;
    bool has_call;
};

struct rank_pass {
    struct merge *merge;
    unsigned products;
    struct merged_rank *rank;
    struct run_clock clock;
    uint32_t tick_shift;
    int64_t last_alive_ns;
    struct rank_ids ids;
    VECTOR(struct thread_pass) threads;
    struct open_requests *open_requests;
    struct persistent_requests persistent_requests;
    struct rank_ends ends;
    struct timeline_trust trust;
};

HOT_INLINE int64_t to_ns(const struct rank_pass *pass, uint64_t time)
{
    int64_t time_ns = clock_to_ns(&pass->clock, time << pass->tick_shift);
    return MIN(time_ns, MAX_TIME_NS);
}

RARE static void take_gap(struct rank_pass *pass, struct thread_pass *thread, int64_t until_ns)
{
    if (pass->products & PRODUCT_ROWS && thread->end_ns && thread->end_ns < until_ns)
        row_writer_add_call(&thread->writer, 0, KIND_UNRECORDED, thread->end_ns, until_ns);
    if (pass->products & PRODUCT_ENDS && thread->reader.call.follows_loss) {
        pass->rank->first_loss_ns = MIN(pass->rank->first_loss_ns, thread->end_ns);
        receive_queue_note_loss(&pass->ends.receives, until_ns);
    }
}

static void take_polls(struct rank_pass *pass, struct thread_pass *thread, int64_t limit_ns)
{
    const struct call_reader *reader = &thread->reader;
    bool makes_rows = pass->products & PRODUCT_ROWS;
    if (!reader->polls.count)
        return;
    thread->end_ns = folded_polls_place(
        makes_rows ? &thread->writer : NULL, reader->polls.items, reader->polls.count,
        (struct poll_span){&pass->clock, pass->tick_shift, thread->end_ns, limit_ns});
    for (size_t index = 0; makes_rows && index < reader->polls.count; index++)
        pass->trust.folded_polls += reader->polls.items[index].count;
}

HOT_INLINE struct placed_call place_call(struct rank_pass *pass, struct thread_pass *thread)
{
    const struct recorded_call *recorded = &thread->reader.call;
    int64_t begin_ns = to_ns(pass, recorded->begin_time), end_ns = to_ns(pass, recorded->end_time);
    if (UNLIKELY(thread->reader.polls.count))
        take_polls(pass, thread, begin_ns);
    if (UNLIKELY(recorded->follows_loss | recorded->starts_thread))
        take_gap(pass, thread, begin_ns);
    if (UNLIKELY(recorded->ending == ENDING_IN_PROGRESS))
        end_ns = pass->last_alive_ns;
    begin_ns = MAX(begin_ns, thread->end_ns);
    thread->end_ns = MAX(end_ns, begin_ns + 1);
    return (struct placed_call){recorded, recorded->shape.communicator, thread->reader.stream,
                                begin_ns, thread->end_ns};
}

static void take_start(struct rank_pass *pass, struct thread_pass *thread, struct placed_call call,
                       uint64_t name)
{
    call.recorded = persistent_find(&pass->persistent_requests, name);
    if (!call.recorded)
        return;
    call.communicator = call.recorded->shape.communicator;
    struct open_request request = {(int64_t)thread->writer.row.call_count - 1, NOT_A_RECEIVE};
    if (pass->products & PRODUCT_ROWS)
        row_add_arguments(&thread->writer, &call);
    if (pass->products & PRODUCT_ENDS)
        request.receive = ends_add_call(&pass->ends, &call);
    open_requests_put(pass->open_requests, name, request);
}

HOT_INLINE void take_call(struct rank_pass *pass, struct thread_pass *thread)
{
    struct placed_call call = place_call(pass, thread);
    const struct recorded_call *recorded = call.recorded;
    bool makes_rows = pass->products & PRODUCT_ROWS, makes_ends = pass->products & PRODUCT_ENDS;
    struct open_request request = {
        .opening_call = makes_rows ? row_add_call(&thread->writer, &call) : 0,
        .receive = makes_ends ? ends_add_call(&pass->ends, &call) : NOT_A_RECEIVE,
    };
    if (UNLIKELY(recorded->shape.layout & LAYOUT_PERSISTENT) &&
        recorded->ending == ENDING_OPENED_REQUEST)
        persistent_add(&pass->persistent_requests, recorded);
    else if (recorded->ending == ENDING_OPENED_REQUEST)
        open_requests_put(pass->open_requests, recorded->request, request);

    for (size_t index = 0; index < recorded->completions.count; index++) {
        const struct recorded_completion *completion = &recorded->completions.items[index];
        if (UNLIKELY(completion->outcome == OUTCOME_STARTED)) {
            take_start(pass, thread, call, completion->request);
            continue;
        }
        if (UNLIKELY(completion->outcome == OUTCOME_FREED))
            persistent_remove(&pass->persistent_requests, completion->request);
        if (UNLIKELY(!open_requests_take(pass->open_requests, completion->request, &request)))
            continue;
        if (makes_rows)
            row_add_completion(&thread->writer, completion, request.opening_call);
        ends_add_completion(&pass->ends, &call, completion, request.receive);
    }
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
    /* The main thread of a rank that was killed outside MPI computed until then. */
    const struct recording_file *file = thread->reader.blocks.file;
    if (row->thread == 0 && row->call_count && !row->work_end_ns &&
        file->header.state == RECORDING_RUNNING && !file->damage->len)
        row->end_ns = MAX(row->end_ns, pass->last_alive_ns);
    row->work_begin_ns = MAX(row->work_begin_ns, row->begin_ns);
    row->work_end_ns = row->work_end_ns ? row->work_end_ns : row->end_ns;
    pass->merge->rows[pass->rank->record.first_row + row->thread] = *row;
    pass->trust.calls_in_progress += row->ends_in_call;
    pass->trust.unrecorded_calls += thread->reader.blocks.position.unrecorded_calls;
    for (uint32_t kind = KIND_FIRST_CALL; kind < writer->totals.by_kind.count; kind++)
        names_count_calls(&pass->merge->names, kind,
                          (uint64_t)writer->totals.by_kind.items[kind].count);
}

static void finish_ends(struct rank_ends *ends)
{
    receive_queue_finish(&ends->receives);
    outbox_flush(&ends->sends);
    outbox_flush(&ends->arrivals);
    ends->trust.unmatched_messages += ends->receives.unmatched_count;
    ends->trust.ambiguous_messages += ends->receives.ambiguous_count;
    g_clear_pointer(&ends->busy, g_free);
}

static void read_file(struct rank_pass *pass, uint32_t rank, struct recording_file *file)
{
    struct merge *merge = pass->merge;
    pass->rank = &merge->ranks[rank];
    pass->clock = *pass->rank->clock;
    pass->tick_shift = file->header.tick_shift;
    pass->last_alive_ns = to_ns(pass, file->last_time);
    pass->ends.sends.source = pass->ends.arrivals.source = rank;
    rank_ids_load(&pass->ids, merge, file);
    receive_queue_start(&pass->ends.receives, rank);

    /* A running rank may have gained threads since the survey. */
    uint32_t thread_count = (uint32_t)MIN(file->streams.count, pass->rank->record.row_count);
    for (uint32_t index = 0; index < thread_count; index++) {
        if (index == pass->threads.count)
            *VECTOR_ADD(pass->threads) = (struct thread_pass){0};
        struct thread_pass *thread = &pass->threads.items[index];
        row_writer_start(&thread->writer, merge->out, rank, index);
        call_reader_start(&thread->reader, file, index, rank_ids_resolve, &pass->ids);
        thread->end_ns = 0;
        thread->has_call = call_reader_next(&thread->reader);
    }
    pass->ends.busy = thread_count > 1 ? g_new0(struct busy_channel, BUSY_CHANNELS) : NULL;
    take_calls(pass, thread_count);
    for (uint32_t index = 0; index < thread_count; index++)
        take_polls(pass, &pass->threads.items[index], pass->last_alive_ns + MAX_HEARTBEAT_GAP_NS);
    persistent_release(&pass->persistent_requests);
    open_requests_clear(pass->open_requests);
    finish_ends(&pass->ends);
    if (!(pass->products & PRODUCT_ROWS))
        return;

    for (uint32_t index = 0; index < thread_count; index++)
        finish_row(pass, &pass->threads.items[index]);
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
    g_free(pass->open_requests);
    rank_ids_release(&pass->ids);
    receive_queue_release(&pass->ends.receives);
    outbox_release(&pass->ends.sends);
    outbox_release(&pass->ends.arrivals);
}

static void read_some_ranks(struct tasks *tasks, void *data)
{
    struct merge *merge = data;
    bool is_split = tasks->count > merge->rank_count;
    CLEANUP(release_pass)
    struct rank_pass pass = {
        .merge = merge,
        .open_requests = g_new0(struct open_requests, 1),
        .ends.receives.in_order.shuffle = merge->messages,
        .ends.receives.late_outbox.shuffle = merge->messages,
        .ends.sends.shuffle = merge->messages,
        .ends.arrivals.shuffle = merge->arrivals,
    };
    for (size_t task; tasks_next(tasks, &task) && !append_file_has_failed(merge->out);) {
        uint32_t rank = (uint32_t)(task >> is_split);
        if (merge->ranks[rank].record.is_missing)
            continue;
        pass.products = !is_split  ? PRODUCT_ROWS | PRODUCT_ENDS
                        : task % 2 ? PRODUCT_ENDS
                                   : PRODUCT_ROWS;
        g_autofree char *path = rank_file_path(merge->folder->path, rank);
        g_autoptr(GError) error = NULL;
        g_autoptr(RecordingFile) file = recording_file_open(path, &error);
        if (file) {
            read_file(&pass, rank, file);
        } else if (pass.products & PRODUCT_ROWS) {
            problems_add(&merge->problems, rank, "%s", error->message);
            pass.trust.missing_ranks++;
        }
    }
    merge_add_trust(merge, &pass.trust);
    merge_add_trust(merge, &pass.ends.trust);
}

void read_ranks(struct merge *merge)
{
    /* Two readers of a rank that still runs would not see the same calls. */
    bool is_split =
        2 * (size_t)merge->rank_count <= workers_count() && !merge->header.trust.unfinished_ranks;
    progress_begin(&merge->progress, "reading", merge->recorded_bytes << is_split);
    workers_run((size_t)merge->rank_count << is_split, read_some_ranks, merge);
}
