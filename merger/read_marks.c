/* Turns a thread's marks into its row's regions, teams, values and pauses. */
#include "merger/rank_pass.h"

enum {
    MAX_OPEN_REGIONS = 1024,
};

static bool is_paused(const struct thread_pass *thread)
{
    return thread->pause_count % 2;
}

static void open_span(struct thread_pass *thread, SpanVector *spans, struct event event,
                      bool is_recursive)
{
    *VECTOR_ADD(*spans) = (struct open_span){event, event.begin_ns, thread->waited_ns,
                                             thread->pause_count, is_recursive};
}

/* From the span's begin or last pause. Its amount is the time that counts. */
static struct event take_piece(struct thread_pass *thread, enum series_type type,
                               const struct open_span *span, int64_t end_ns)
{
    struct event piece = span->event;
    piece.begin_ns = span->piece_begin_ns;
    piece.length_ns = MAX(end_ns - piece.begin_ns, 0);
    piece.amount = span->is_recursive || is_paused(thread) ? 0 : piece.length_ns;
    if (type == SERIES_TEAMS && piece.amount) {
        struct event work = piece;
        work.amount = MAX(piece.amount - (thread->waited_ns - span->waited_ns), 0);
        row_writer_add_event(&thread->writer, SERIES_TEAM_WORK, 0, work);
    }
    return piece;
}

static void cut_span(struct thread_pass *thread, enum series_type type,
                     const struct open_span *span, int64_t end_ns)
{
    struct event piece = take_piece(thread, type, span, end_ns);
    if (piece.amount)
        row_writer_add_event(&thread->writer, type, SPAN_PIECES, piece);
}

static void close_span(struct thread_pass *thread, enum series_type type, struct open_span *span,
                       int64_t end_ns)
{
    if (span->pause_count != thread->pause_count) {
        cut_span(thread, type, span, end_ns);
        span->event.length_ns = MAX(end_ns - span->event.begin_ns, 0);
        row_writer_add_event(&thread->writer, type, 0, span->event);
    } else if (!is_paused(thread)) {
        row_writer_add_event(&thread->writer, type, 0, take_piece(thread, type, span, end_ns));
    }
}

static void end_region(struct thread_pass *thread, size_t index, int64_t end_ns)
{
    struct open_span *span = &thread->regions.items[index];
    close_span(thread, SERIES_REGIONS, span, end_ns);
    memmove(span, span + 1, (--thread->regions.count - index) * sizeof *span);
}

/* Counted from 1, or 0 if none of that name is open. */
static size_t latest_region(const struct thread_pass *thread, int64_t name)
{
    size_t number = thread->regions.count;
    while (number && thread->regions.items[number - 1].event.subject != name)
        number--;
    return number;
}

static void take_region_end(struct rank_pass *pass, struct thread_pass *thread, int64_t name,
                            int64_t end_ns)
{
    size_t number = latest_region(thread, name);
    if (number)
        end_region(thread, number - 1, end_ns);
    else
        pass->trust.unpaired_regions += !thread->has_taken_totals;
}

void marks_end_team(struct thread_pass *thread, int64_t end_ns)
{
    close_span(thread, SERIES_TEAMS, &thread->teams.items[--thread->teams.count], end_ns);
}

bool marks_add_entry(struct rank_pass *pass, struct thread_pass *thread,
                     const struct shape_meaning *shape, int64_t begin_ns, int64_t end_ns)
{
    begin_ns = MAX(begin_ns, thread->end_ns);
    if (begin_ns >= end_ns)
        return false;
    thread->end_ns = thread->counted_ns = end_ns;
    thread->waited_ns += shape->call_class == CLASS_OPENMP ? end_ns - begin_ns : 0;
    if (pass->products & PRODUCT_ROWS)
        row_writer_add_call(&thread->writer, shape->site, shape->kind, begin_ns, end_ns);
    return true;
}

struct shape_meaning marks_shape_named(struct rank_pass *pass, const char *name,
                                       enum call_class call_class)
{
    uint32_t kind = names_kind(&pass->merge->names, name, call_class);
    uint32_t site = names_site(&pass->merge->names, kind, 0, &call_class);
    return (struct shape_meaning){site, (uint16_t)kind, (uint8_t)call_class};
}

static void begin_pause(struct thread_pass *thread, int64_t begin_ns)
{
    /* A call that began before it is kept whole. */
    begin_ns = thread->pause_begin_ns = MAX(begin_ns, thread->end_ns);
    for (size_t index = 0; index < thread->regions.count; index++)
        cut_span(thread, SERIES_REGIONS, &thread->regions.items[index], begin_ns);
    for (size_t index = 0; index < thread->teams.count; index++)
        cut_span(thread, SERIES_TEAMS, &thread->teams.items[index], begin_ns);
    thread->pause_count++;
}

static void resume_spans(const struct thread_pass *thread, SpanVector *spans, int64_t time_ns)
{
    for (size_t index = 0; index < spans->count; index++) {
        spans->items[index].piece_begin_ns = MAX(time_ns, thread->pause_begin_ns);
        spans->items[index].waited_ns = thread->waited_ns;
    }
}

static void end_pause(struct rank_pass *pass, struct thread_pass *thread, int64_t end_ns)
{
    struct shape_meaning pause = marks_shape_named(pass, PAUSE_NAME, CLASS_PAUSE);
    thread->filler_count += marks_add_entry(pass, thread, &pause, thread->pause_begin_ns, end_ns);
    thread->pause_count++;
    resume_spans(thread, &thread->regions, end_ns);
    resume_spans(thread, &thread->teams, end_ns);

    /* The last call of a pause may outlast it. */
    const struct recorded_call *last = &thread->reader.call;
    if (last->is_paused)
        marks_add_entry(pass, thread, &last->shape,
                        MAX(end_ns, pass_time_ns(pass, last->begin_time)),
                        pass_time_ns(pass, last->end_time));
}

void marks_set_paused(struct rank_pass *pass, struct thread_pass *thread, bool is_on,
                      int64_t time_ns)
{
    thread->last_change_ns = time_ns;
    if (is_on && !is_paused(thread))
        begin_pause(thread, time_ns);
    else if (!is_on && is_paused(thread))
        end_pause(pass, thread, time_ns);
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
        open_span(thread, &thread->regions, event, latest_region(thread, event.subject));
    else if (mark->token == TOKEN_REGION_END)
        take_region_end(pass, thread, event.subject, time_ns);
    else if (mark->token == TOKEN_TEAM_BEGIN)
        open_span(thread, &thread->teams, event, false);
    else if (mark->token == TOKEN_TEAM_END && thread->teams.count)
        marks_end_team(thread, time_ns);
    else if (mark->token == TOKEN_VALUE && !is_paused(thread))
        row_writer_add_event(&thread->writer, SERIES_VALUES, 0, event);
}

static void end_spans(struct thread_pass *thread, int64_t end_ns)
{
    while (thread->teams.count)
        marks_end_team(thread, end_ns);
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

    if (token_changes_pause(mark->token))
        marks_set_paused(pass, thread, mark->token == TOKEN_PAUSE, pass_change_ns(pass, mark));
    else if (pass->products & PRODUCT_ROWS)
        take_span_or_value(pass, thread, mark, time_ns);
    thread->first_mark_ns = MIN(thread->first_mark_ns, time_ns);
    thread->last_mark_ns = time_ns + (mark->token == TOKEN_VALUE);
}

void marks_take_gap(struct rank_pass *pass, struct thread_pass *thread, int64_t from_ns)
{
    /* Past a full file's last stored block, nobody knows whether the program paired them. */
    pass->trust.unpaired_regions += thread->has_taken_totals ? 0 : thread->regions.count;
    end_spans(thread, from_ns);
    thread->pause_count += is_paused(thread) && !thread->reader.is_paused;
}

void marks_take_call(struct rank_pass *pass, struct thread_pass *thread,
                     const struct placed_call *call)
{
    const struct recorded_call *recorded = call->recorded;
    if (recorded->shape.call_class == CLASS_OPENMP) {
        thread->waited_ns += call->end_ns - call->begin_ns;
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
void marks_finish(struct thread_pass *thread, int64_t end_ns)
{
    if (thread->reader.stream && !thread->teams.count)
        end_ns = MAX(thread->end_ns, thread->last_mark_ns);
    if (thread->teams.count || thread->regions.count)
        thread->last_mark_ns = end_ns;
    end_spans(thread, end_ns);
}
