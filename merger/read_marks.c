/* Turns a thread's marks into its row's regions, teams, values and pauses. */
#include "merger/rank_pass.h"

enum {
    MAX_OPEN_REGIONS = 1024,
};

static void open_span(struct thread_pass *thread, SpanVector *spans, struct event event)
{
    *VECTOR_ADD(*spans) = (struct open_span){event, thread->waited_ns, thread->pause_count};
}

/* False if it lay within one pause. */
static bool close_span(const struct thread_pass *thread, struct open_span *span, int64_t end_ns)
{
    span->event.amount = span->event.length_ns = MAX(end_ns - span->event.begin_ns, 0);
    return span->pause_count != thread->pause_count || thread->pause_count % 2 == 0;
}

static void end_region(struct thread_pass *thread, size_t index, int64_t end_ns)
{
    struct open_span *span = &thread->regions.items[index];
    if (close_span(thread, span, end_ns))
        row_writer_add_event(&thread->writer, SERIES_REGIONS, 0, span->event);
    memmove(span, span + 1, (--thread->regions.count - index) * sizeof *span);
}

static void take_region_end(struct rank_pass *pass, struct thread_pass *thread, uint32_t name,
                            int64_t end_ns)
{
    size_t index = thread->regions.count;
    while (index && thread->regions.items[index - 1].event.subject != name)
        index--;
    if (index)
        end_region(thread, index - 1, end_ns);
    else
        pass->trust.unpaired_regions++;
}

static void end_team(struct thread_pass *thread, int64_t end_ns)
{
    struct open_span *span = &thread->teams.items[--thread->teams.count];
    if (!close_span(thread, span, end_ns))
        return;
    row_writer_add_event(&thread->writer, SERIES_TEAMS, 0, span->event);
    span->event.amount = MAX(span->event.length_ns - (thread->waited_ns - span->waited_ns), 0);
    row_writer_add_event(&thread->writer, SERIES_TEAM_WORK, 0, span->event);
}

static void end_pause(struct rank_pass *pass, struct thread_pass *thread, int64_t end_ns)
{
    int64_t begin_ns = MAX(thread->pause_begin_ns, thread->end_ns);
    thread->pause_count++;
    if (begin_ns >= end_ns)
        return;
    thread->end_ns = thread->counted_ns = end_ns;
    if (!(pass->products & PRODUCT_ROWS))
        return;
    enum call_class unused;
    uint32_t kind = names_kind(&pass->merge->names, PAUSE_NAME, CLASS_PAUSE);
    row_writer_add_call(&thread->writer, names_site(&pass->merge->names, kind, 0, &unused), kind,
                        begin_ns, end_ns);
}

static void take_span_or_value(struct rank_pass *pass, struct thread_pass *thread,
                               const struct recorded_mark *mark, int64_t time_ns)
{
    struct event event = {time_ns, .detail = (int64_t)mark->number};
    event.subject = mark->token == TOKEN_TEAM_BEGIN ? rank_ids_frame(&pass->ids, 0, mark->place)
                                                    : rank_ids_label(&pass->ids, mark->label);
    if (mark->token == TOKEN_REGION_BEGIN && thread->regions.count == MAX_OPEN_REGIONS) {
        end_region(thread, MAX_OPEN_REGIONS - 1, time_ns);
        pass->trust.unpaired_regions++;
    }
    if (mark->token == TOKEN_REGION_BEGIN)
        open_span(thread, &thread->regions, event);
    else if (mark->token == TOKEN_REGION_END)
        take_region_end(pass, thread, (uint32_t)event.subject, time_ns);
    else if (mark->token == TOKEN_TEAM_BEGIN)
        open_span(thread, &thread->teams, event);
    else if (mark->token == TOKEN_TEAM_END && thread->teams.count)
        end_team(thread, time_ns);
    else if (mark->token == TOKEN_VALUE && thread->pause_count % 2 == 0)
        row_writer_add_event(&thread->writer, SERIES_VALUES, 0, event);
}

static void end_spans(struct thread_pass *thread, int64_t end_ns)
{
    while (thread->teams.count)
        end_team(thread, end_ns);
    while (thread->regions.count)
        end_region(thread, thread->regions.count - 1, end_ns);
}

void marks_take(struct call_reader *reader, const struct recorded_mark *mark, void *data)
{
    struct rank_pass *pass = data;
    struct thread_pass *thread = &pass->threads.items[reader->stream];
    int64_t time_ns = pass_time_ns(pass, mark->time);
    pass_take_polls(pass, thread, time_ns);
    if (reader->has_loss_pending || reader->call.starts_thread)
        pass_take_gap(pass, thread, time_ns);

    bool is_paused = thread->pause_count % 2;
    if (mark->token == TOKEN_PAUSE && !is_paused) {
        thread->pause_begin_ns = time_ns;
        thread->pause_count++;
    } else if (mark->token == TOKEN_RESUME && is_paused) {
        end_pause(pass, thread, time_ns);
    } else if (pass->products & PRODUCT_ROWS) {
        take_span_or_value(pass, thread, mark, time_ns);
    }
    thread->first_mark_ns = MIN(thread->first_mark_ns, time_ns);
    thread->last_mark_ns = time_ns + (mark->token == TOKEN_VALUE);
}

void marks_take_gap(struct rank_pass *pass, struct thread_pass *thread, int64_t from_ns)
{
    pass->trust.unpaired_regions += thread->regions.count;
    end_spans(thread, from_ns);
    thread->pause_count += thread->pause_count % 2 && !thread->reader.is_paused;
}

void marks_take_call(struct rank_pass *pass, struct thread_pass *thread,
                     const struct placed_call *call)
{
    const struct recorded_call *recorded = call->recorded;
    if (recorded->shape.call_class == CLASS_OPENMP) {
        thread->waited_ns += call->end_ns - call->begin_ns;
        thread->ends_in_openmp = recorded->ending == ENDING_IN_PROGRESS;
        return;
    }
    int64_t from_ns = thread->counted_ns ? thread->counted_ns : call->begin_ns;
    for (uint32_t index = 0; index < recorded->counts.count; index++) {
        uint32_t name = pass->ids.counters[index];
        row_writer_add_event(&thread->writer, SERIES_CALL_COUNTS, name,
                             (struct event){from_ns, call->begin_ns - from_ns, KIND_COMPUTING,
                                            recorded->counts.before[index]});
        row_writer_add_event(&thread->writer, SERIES_CALL_COUNTS, name,
                             (struct event){call->begin_ns, call->end_ns - call->begin_ns,
                                            recorded->shape.kind, recorded->counts.inside[index]});
    }
    thread->counted_ns = call->end_ns;
}

/* A region that is open when MPI ends, or the rank is killed, is not the program's fault. */
void marks_finish(struct rank_pass *pass, struct thread_pass *thread, int64_t end_ns)
{
    if (thread->pause_count % 2)
        end_pause(pass, thread, end_ns);
    if (thread->reader.stream && !thread->teams.count)
        end_ns = MAX(thread->end_ns, thread->last_mark_ns);
    if (thread->teams.count || thread->regions.count)
        thread->last_mark_ns = end_ns;
    end_spans(thread, end_ns);
}
