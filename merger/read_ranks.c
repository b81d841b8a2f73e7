/* Reads each rank's calls in order and links its requests. That has two products: the rank's rows,
 * and the ends that matching needs. With cores to spare, two workers read the rank, one for each.
 */
#include "formats/heap.h"
#include "merger/call_to_row.h"
#include "merger/folded_polls.h"
#include "merger/meetings.h"
#include "merger/rank_pass.h"
#include "merger/workers.h"

#define MAX_HEARTBEAT_GAP_NS 100000000

RARE void pass_take_gap(struct rank_pass *pass, struct thread_pass *thread, int64_t until_ns)
{
    struct call_reader *reader = &thread->reader;
    bool follows_loss = reader->call.follows_loss || reader->has_loss_pending;
    int64_t from_ns = MAX(thread->end_ns, thread->last_mark_ns);
    if (pass->products & PRODUCT_ENDS && follows_loss) {
        pass->rank->first_loss_ns = MIN(pass->rank->first_loss_ns, thread->end_ns);
        receive_queue_note_loss(&pass->ends.receives, until_ns);
    }
    if (!totals_take_stretch(pass, thread, from_ns, until_ns) && pass->products & PRODUCT_ROWS &&
        from_ns && from_ns < until_ns) {
        row_writer_add_call(&thread->writer, 0, KIND_UNRECORDED, from_ns, until_ns);
        thread->filler_count++;
    }
    marks_take_gap(pass, thread, from_ns);
    thread->end_ns = MAX(thread->end_ns, from_ns ? MAX(from_ns, until_ns) : 0);
    reader->call.follows_loss = reader->call.starts_thread = reader->has_loss_pending = false;
}

void pass_take_polls(struct rank_pass *pass, struct thread_pass *thread, int64_t limit_ns)
{
    struct call_reader *reader = &thread->reader;
    bool makes_rows = pass->products & PRODUCT_ROWS;
    if (!reader->polls.count)
        return;
    thread->end_ns = folded_polls_place(
        makes_rows ? &thread->writer : NULL, reader->polls.items, reader->polls.count,
        (struct poll_span){&pass->clock, pass->tick_shift, thread->end_ns, limit_ns});
    for (size_t index = 0; makes_rows && index < reader->polls.count; index++)
        pass->trust.folded_polls += reader->polls.items[index].count;
    reader->polls.count = 0;
}

/* Returns the end that matching is to see. A rehearsal names a call by its measured end. */
static int64_t push_call(struct rank_pass *pass, struct thread_pass *thread, int64_t measured_ns)
{
    int64_t least_ns = push_cursor_move(&thread->pushes, measured_ns);
    thread->is_lagging =
        least_ns > measured_ns || (thread->is_lagging && thread->end_ns > measured_ns);
    thread->end_ns = MAX(thread->end_ns, least_ns);
    pass->trust.moved_calls += thread->is_lagging && pass->products & PRODUCT_ROWS;
    return pass->merge->purpose == FOR_PUSHES ? measured_ns : thread->end_ns;
}

HOT_INLINE struct placed_call place_call(struct rank_pass *pass, struct thread_pass *thread)
{
    const struct recorded_call *recorded = &thread->reader.call;
    int64_t begin_ns = pass_time_ns(pass, recorded->begin_time),
            end_ns = pass_time_ns(pass, recorded->end_time);
    if (UNLIKELY(thread->reader.polls.count))
        pass_take_polls(pass, thread, begin_ns);
    if (UNLIKELY(recorded->follows_loss | recorded->starts_thread))
        pass_take_gap(pass, thread, begin_ns);
    /* Only the other threads can tell how long a last wait for OpenMP went on. */
    if (UNLIKELY(recorded->is_paused) || (UNLIKELY(recorded->ending == ENDING_IN_PROGRESS) &&
                                          recorded->shape.call_class == CLASS_OPENMP))
        return (struct placed_call){recorded, recorded->shape.communicator, PAUSED_THREAD, begin_ns,
                                    begin_ns};
    if (UNLIKELY(recorded->ending == ENDING_IN_PROGRESS))
        end_ns = pass->last_alive_ns;
    begin_ns = MAX(begin_ns, thread->end_ns);
    thread->end_ns = MAX(end_ns, begin_ns + 1);
    struct placed_call call = {recorded, recorded->shape.communicator, thread->reader.stream,
                               begin_ns, thread->end_ns};
    if (UNLIKELY(thread->pushes.is_active))
        call.end_ns = push_call(pass, thread, end_ns);
    return call;
}

static void take_start(struct rank_pass *pass, struct thread_pass *thread, struct placed_call call,
                       unsigned products, uint64_t name, uint32_t *start_count)
{
    struct persistent_request *started = persistent_find(&pass->persistent_requests, name);
    if (!started)
        return;
    started->starting_thread = thread->reader.stream;
    started->part = (*start_count)++;
    call.recorded = &started->as_started;
    call.communicator = call.recorded->shape.communicator;
    struct open_request request = {NO_CALL, NOT_A_RECEIVE};
    if (products & PRODUCT_ROWS) {
        request.opening_call = (int64_t)thread->writer.row.call_count - 1;
        row_add_arguments(&thread->writer, &call);
    }
    if (products & PRODUCT_ENDS)
        request.receive = ends_add_call(&pass->ends, &call);
    open_requests_put(pass->open_requests, name, request);
}

/* A rehearsal for the clocks takes collectives, how long receives wait, and the time of the rank's
 * work. */
static void rehearse_call(struct rank_pass *pass, const struct placed_call *call)
{
    const struct shape_meaning *shape = &call->recorded->shape;
    pass->ends.receives.waiting_since_ns = call->begin_ns;
    if (shape->call_class == CLASS_STARTUP)
        pass->rank->work_begin_ns = call->end_ns;
    pass->rank->work_end_ns =
        MAX(pass->rank->work_end_ns,
            shape->call_class == CLASS_SHUTDOWN ? call->begin_ns : call->end_ns);
    if (pass->binds_by_kind[shape->kind] && shape->layout & LAYOUT_COLLECTIVE &&
        call->thread != PAUSED_THREAD && call->communicator->size > 1)
        meeting_put(&pass->ends.arrivals, call);
}

static bool shares_clock(const struct rank_pass *pass, const struct placed_call *call, int32_t peer)
{
    int32_t rank = world_rank_of(call->communicator, peer);
    return rank >= 0 && pass->merge->ranks[rank].clock == pass->rank->clock;
}

/* Most messages stay within a machine, and say nothing of its clock. */
static bool may_cross_clocks(const struct rank_pass *pass, const struct placed_call *call)
{
    const struct recorded_arguments *arguments = &call->recorded->arguments;
    unsigned layout = call->recorded->shape.layout;
    return (layout & LAYOUT_SENDS && !shares_clock(pass, call, arguments->send.peer)) ||
           (layout & (LAYOUT_RECEIVES | LAYOUT_PROBES) &&
            !shares_clock(pass, call, arguments->receive.peer));
}

HOT_INLINE void take_call(struct rank_pass *pass, struct thread_pass *thread)
{
    struct placed_call call = place_call(pass, thread);
    const struct recorded_call *recorded = call.recorded;
    unsigned products = thread->products & (call.thread == PAUSED_THREAD ? PRODUCT_ENDS : ~0U);
    bool makes_rows = products & PRODUCT_ROWS, makes_ends = products & PRODUCT_ENDS;
    if (UNLIKELY(pass->binds_by_kind))
        makes_ends &= may_cross_clocks(pass, &call);
    struct open_request request = {
        .opening_call = makes_rows ? row_add_call(&thread->writer, &call) : NO_CALL,
        .receive = makes_ends ? ends_add_call(&pass->ends, &call) : NOT_A_RECEIVE,
    };
    if (UNLIKELY(recorded->counts.count || recorded->shape.call_class == CLASS_OPENMP) &&
        makes_rows)
        marks_take_call(pass, thread, &call);
    if (UNLIKELY(recorded->note || recorded->ending >= ENDING_FAILED) &&
        thread->products & PRODUCT_ROWS)
        loose_take_call(pass, thread, request.opening_call);
    if (UNLIKELY(pass->binds_by_kind))
        rehearse_call(pass, &call);
    if (UNLIKELY(recorded->shape.layout & LAYOUT_PERSISTENT) &&
        recorded->ending == ENDING_OPENED_REQUEST)
        persistent_add(&pass->persistent_requests, recorded, request.opening_call);
    else if (recorded->ending == ENDING_OPENED_REQUEST)
        open_requests_put(pass->open_requests, recorded->request, request);

    uint32_t start_count = 0;
    for (size_t index = 0; index < recorded->completions.count; index++) {
        const struct recorded_completion *completion = &recorded->completions.items[index];
        if (UNLIKELY(completion->outcome == OUTCOME_STARTED)) {
            take_start(pass, thread, call, products, completion->request, &start_count);
            continue;
        }
        if (UNLIKELY(completion->outcome == OUTCOME_FREED))
            persistent_remove(&pass->persistent_requests, completion->request);
        if (UNLIKELY(!open_requests_take(pass->open_requests, completion->request, &request)))
            continue;
        if (makes_rows && LIKELY(request.opening_call != NO_CALL))
            row_add_completion(&thread->writer, completion, request.opening_call);
        if (UNLIKELY(completion->outcome == OUTCOME_AWAITED) && thread->products & PRODUCT_ROWS)
            loose_take_request(pass, completion->request, request.opening_call,
                               thread->reader.stream);
        ends_add_completion(&pass->ends, &call, completion, request.receive);
    }
}

static bool starts_earlier(struct thread_pass *const *one, struct thread_pass *const *other)
{
    uint64_t one_time = (*one)->reader.call.begin_time;
    uint64_t other_time = (*other)->reader.call.begin_time;
    return one_time < other_time || (one_time == other_time && *one < *other);
}

/* Calls are taken in the order of their starts, which is the order in which MPI matches them. */
static void take_calls(struct rank_pass *pass, size_t thread_count)
{
    VECTOR(struct thread_pass *) waiting = {0};
    for (size_t index = 0; index < thread_count; index++) {
        if (pass->threads.items[index].has_call)
            HEAP_PUSH(waiting, &pass->threads.items[index], starts_earlier);
    }
    while (waiting.count) {
        struct thread_pass *thread = HEAP_POP(waiting, starts_earlier);
        do {
            take_call(pass, thread);
            thread->has_call = call_reader_next(&thread->reader);
            if (UNLIKELY(thread->reader.blocks.stored_bytes)) {
                progress_advance(&pass->merge->progress, thread->reader.blocks.stored_bytes);
                thread->reader.blocks.stored_bytes = 0;
            }
        } while (thread->has_call && (!waiting.count || starts_earlier(&thread, waiting.items)));
        if (thread->has_call)
            HEAP_PUSH(waiting, thread, starts_earlier);
    }
    g_free(waiting.items);
}

/* From the first to the last that is known of its thread. */
static void finish_row(struct rank_pass *pass, struct thread_pass *thread)
{
    struct row_writer *writer = &thread->writer;
    struct timeline_row *row = &writer->row;
    row_writer_finish(writer);
    row->begin_ns = MIN(row->call_count ? row->begin_ns : INT64_MAX, thread->first_mark_ns);
    row->end_ns = MAX(row->end_ns, thread->last_mark_ns);
    row->begin_ns = MIN(row->begin_ns, row->end_ns);
    /* The main thread of a rank that was killed outside MPI computed until then. */
    const struct recording_file *file = thread->reader.blocks.file;
    if (row->thread == 0 && row->call_count && !row->work_end_ns &&
        file->header.state != RECORDING_FINISHED && !file->damage->len)
        row->end_ns = MAX(row->end_ns, pass->last_alive_ns);
    pass->trust.full_finished_ranks +=
        row->work_end_ns && !row->ends_in_call && file->header.state == RECORDING_STOPPED;
    row->work_begin_ns = MAX(row->work_begin_ns, row->begin_ns);
    row->work_end_ns = thread_has_calls(thread) ? MIN(row->end_ns, pass->shutdown_ns) : 0;
    pass->merge->rows[pass->rank->record.first_row + row->thread] = *row;
    pass->trust.calls_in_progress += row->ends_in_call;
    pass->trust.unrecorded_calls += thread->reader.blocks.position.unrecorded_calls;
    names_count_calls(&pass->merge->names, &writer->totals);
}

static struct shape_meaning resolve_shape(const struct shape_definition *shape, void *pass)
{
    return rank_ids_shape(&((struct rank_pass *)pass)->ids, shape);
}

static void start_thread(struct rank_pass *pass, struct recording_file *file, uint32_t index)
{
    struct thread_pass *thread = &pass->threads.items[index];
    *thread = (struct thread_pass){
        .reader = thread->reader,
        .writer = thread->writer,
        .regions = {thread->regions.items, 0, thread->regions.capacity},
        .teams = {thread->teams.items, 0, thread->teams.capacity},
        .products = pass->products,
        .pushes = pushes_of_thread(&pass->merge->corrections->pushes, file->header.rank, index),
        .first_mark_ns = INT64_MAX,
    };
    thread->pushes.is_active |= pass->merge->purpose == FOR_PUSHES;
    row_writer_start(&thread->writer, pass->merge->out, file->header.rank, index);
    call_reader_start(&thread->reader, file, index,
                      (struct call_listener){resolve_shape, marks_take, pass});
    thread->has_call = call_reader_next(&thread->reader);
}

static void end_thread(struct rank_pass *pass, struct thread_pass *thread)
{
    pass_take_polls(pass, thread, pass->last_alive_ns + MAX_HEARTBEAT_GAP_NS);
    int64_t last_ns = MAX(thread->end_ns, thread->last_mark_ns);
    if (totals_take_stretch(pass, thread, last_ns, 0))
        marks_take_gap(pass, thread, last_ns);
    if (thread->writer.row.work_end_ns)
        pass->shutdown_ns = thread->writer.row.work_end_ns;
}

static void read_file(struct rank_pass *pass, uint32_t rank, struct recording_file *file)
{
    struct merge *merge = pass->merge;
    bool makes_rows = pass->products & PRODUCT_ROWS;
    pass->rank = &merge->ranks[rank];
    pass->clock = *pass->rank->clock;
    pass->tick_shift = file->header.tick_shift;
    pass->last_alive_ns = pass_time_ns(pass, file->last_time);
    pass->shutdown_ns = INT64_MAX;
    if (pass->binds_by_kind)
        pass->rank->work_begin_ns = clock_to_ns(&pass->clock, file->header.anchors[0].ticks);
    rank_ids_load(&pass->ids, merge, file, makes_rows ? &pass->facts : NULL);
    ends_start(&pass->ends, rank);

    /* A running rank may have gained threads since the survey. */
    uint32_t thread_count = pass->rank->record.row_count;
    while (file->streams.count < thread_count)
        *VECTOR_ADD(file->streams) = (struct recorded_stream){0};
    while (pass->threads.count < thread_count)
        *VECTOR_ADD(pass->threads) = (struct thread_pass){0};
    for (uint32_t index = 0; index < thread_count; index++)
        start_thread(pass, file, index);
    pass->ends.busy = thread_count > 1 ? g_new0(struct busy_channel, BUSY_CHANNELS) : NULL;
    take_calls(pass, thread_count);
    for (uint32_t index = 0; index < thread_count; index++)
        end_thread(pass, &pass->threads.items[index]);
    if (makes_rows)
        loose_finish(pass, file);
    persistent_release(&pass->persistent_requests);
    open_requests_clear(pass->open_requests);
    if (pass->products & PRODUCT_ENDS)
        pass->rank->peer_count = (uint32_t)pass->ends.sends.pieces.count;
    ends_finish(&pass->ends);
    if (!makes_rows)
        return;

    g_autofree char *host = g_strndup(file->header.host, sizeof file->header.host);
    pass->rank->record.host = names_shared_text(&merge->names, host);
    int64_t end_ns = file->header.state == RECORDING_FINISHED ? 1 : pass->last_alive_ns;
    for (uint32_t index = 0; index < thread_count; index++)
        end_ns = MAX(end_ns, pass->threads.items[index].end_ns);
    if (file->header.state != RECORDING_FINISHED)
        unfinished_carry_on(pass, file, end_ns);
    for (uint32_t index = 0; index < thread_count; index++)
        marks_finish(&pass->threads.items[index], end_ns);
    samples_take_all(pass, file, end_ns);
    for (uint32_t index = 0; index < thread_count; index++)
        finish_row(pass, &pass->threads.items[index]);
    rank_facts_write(&pass->facts, merge, rank);
    pass->trust.damaged_blocks += file->damage->len;
    for (guint index = 0; index < file->damage->len; index++)
        flaws_add(&merge->flaws, rank, "%s", (char *)file->damage->pdata[index]);
}

static void release_pass(struct rank_pass *pass)
{
    for (size_t index = 0; index < pass->threads.count; index++) {
        call_reader_release(&pass->threads.items[index].reader);
        row_writer_release(&pass->threads.items[index].writer);
        g_free(pass->threads.items[index].regions.items);
        g_free(pass->threads.items[index].teams.items);
    }
    g_free(pass->threads.items);
    g_free(pass->open_requests);
    g_free(pass->binds_by_kind);
    loose_release(pass);
    rank_ids_release(&pass->ids);
    rank_facts_release(&pass->facts);
    sample_reader_release(&pass->samples);
    ends_release(&pass->ends);
}

static bool *find_binding_kinds(struct names *names)
{
    bool *binds = g_new0(bool, MAX_KINDS);
    for (const char *const *name = binding_calls; *name; name++)
        binds[names_find_kind(names, *name)] = true;
    return binds;
}

static void read_some_ranks(struct tasks *tasks, void *data)
{
    struct merge *merge = data;
    bool is_split = tasks->count > merge->end_own_rank - merge->first_own_rank;
    CLEANUP(release_pass)
    struct rank_pass pass = {
        .merge = merge,
        .open_requests = g_new0(struct open_requests, 1),
        .ends = ends_into(merge->messages, merge->arrivals),
        .binds_by_kind = merge->purpose == FOR_CLOCKS ? find_binding_kinds(&merge->names) : NULL,
    };
    pass.ends.skips_arrivals = merge->purpose != FOR_TIMELINE;
    for (size_t task; tasks_next(tasks, &task) && !append_file_has_failed(merge->out);) {
        uint32_t rank = merge->first_own_rank + (uint32_t)(task >> is_split);
        if (merge->ranks[rank].record.is_missing)
            continue;
        pass.products = merge->purpose != FOR_TIMELINE ? PRODUCT_ENDS
                        : !is_split                    ? PRODUCT_ROWS | PRODUCT_ENDS
                        : task % 2                     ? PRODUCT_ENDS
                                                       : PRODUCT_ROWS;
        g_autoptr(GError) error = NULL;
        g_autoptr(RecordingFile) file = survey_open_rank(merge->folder, rank, &error);
        if (file)
            read_file(&pass, rank, file);
        else
            merge_fail_reading(merge, error);
    }
    merge_add_trust(merge, &pass.trust);
    merge_add_trust(merge, &pass.ends.trust);
}

void read_ranks(struct merge *merge)
{
    /* Two readers of a rank that still runs would not see the same calls. */
    size_t rank_count = merge->end_own_rank - merge->first_own_rank;
    bool is_split = 2 * rank_count <= workers_count() && !merge->header.trust.unfinished_ranks &&
                    merge->purpose == FOR_TIMELINE;
    merge->mergers->traffic.read_bytes += merge->recorded_bytes << is_split;
    progress_begin(&merge->progress,
                   merge->purpose == FOR_TIMELINE ? "reading" : "reading for the clocks",
                   merge->recorded_bytes << is_split);
    workers_run(rank_count << is_split, read_some_ranks, merge);
}
