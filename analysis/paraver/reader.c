#include "analysis/paraver/reader.h"

#include "analysis/paraver/log_store.h"
#include "analysis/paraver/numbering.h"

#define MESSAGE_STREAMS (STREAM_BIT(FOREIGN_SENDS) | STREAM_BIT(FOREIGN_RECEIVES))

bool paraver_prepare(struct paraver_trace *trace, const struct paraver_filter *filter,
                     GError **error)
{
    if (!trace->numbering)
        return true;
    bool wants_receives = filter->streams & STREAM_BIT(FOREIGN_RECEIVES);
    if (wants_receives && !trace->has_receives)
        g_clear_pointer(&trace->messages, log_store_free);
    if (filter->streams & MESSAGE_STREAMS && !trace->messages) {
        trace->has_receives = wants_receives;
        if (!(trace->messages = message_logs_new(trace, wants_receives, error)))
            return false;
    }
    for (size_t index = 0;
         filter->streams & STREAM_BIT(FOREIGN_EVENTS) && index < trace->types.count; index++) {
        const struct paraver_event_type *type = &trace->types.items[index];
        if (type->is_from_series && paraver_wants(filter, type->type, type->type) && !trace->series)
            return (trace->series = series_logs_new(trace, error)) != NULL;
    }
    return true;
}

bool paraver_check(const struct paraver_trace *trace, GError **error)
{
    return timeline_check(trace->timeline, error) &&
           (!trace->messages || timeline_check(trace->messages->timeline, error)) &&
           (!trace->series || timeline_check(trace->series->timeline, error));
}

static void add_log(struct paraver_reader *reader, const struct timeline *store,
                    const struct record_list *logs, enum foreign_stream stream, int64_t from_ns)
{
    if (!logs[stream].count)
        return;
    struct foreign_log *log = &reader->logs[reader->source_count];
    foreign_log_start(log, store, logs[stream], stream, from_ns);
    reader->sources[reader->source_count++] = (struct reader_source){&log->record, log};
}

static void add_made_sources(struct paraver_reader *reader, const struct paraver_trace *trace,
                             uint32_t row, enum foreign_stream stream, int64_t from_ns)
{
    const struct paraver_filter *filter = reader->filter;
    if (stream == FOREIGN_EVENTS) {
        add_log(reader, trace->timeline, trace->threads[row].logs, stream, from_ns);
        if (trace->series)
            add_log(reader, trace->series->timeline, trace->series->rows[row].logs, stream,
                    from_ns);
    }
    if (filter->streams & MESSAGE_STREAMS)
        add_log(reader, trace->messages->timeline, trace->messages->rows[row].logs, stream,
                from_ns);
    if (STREAM_BIT(stream) & MESSAGE_STREAMS)
        return;
    struct call_records *calls =
        stream == FOREIGN_STATES ? &reader->call_states : &reader->call_events;
    calls->has_callers = paraver_wants(filter, TYPE_CALLER, TYPE_CALLER_LINE + PARAVER_DEPTHS);
    calls->has_details = paraver_wants(filter, TYPE_ONE_SIDED_BYTES, TYPE_CALL_COUNT);
    if (stream == FOREIGN_EVENTS && !calls->has_callers &&
        !paraver_wants(filter, TYPE_TRACING, TYPE_TRACING) &&
        !paraver_wants(filter, TYPE_POINT_TO_POINT, TYPE_TASK_WAIT))
        return;
    call_records_start(calls, trace, row, stream, from_ns);
    reader->sources[reader->source_count++] = (struct reader_source){&calls->record};
}

void paraver_reader_start(struct paraver_reader *reader, const struct paraver_trace *trace,
                          const struct paraver_filter *filter, uint32_t row, int64_t from_ns)
{
    reader->filter = filter;
    reader->joins_events = trace->numbering != NULL;
    reader->cpu = trace->threads[row].cpu;
    reader->source_count = 0;
    reader->given = NULL;
    for (enum foreign_stream stream = 0; stream < FOREIGN_STREAMS; stream++) {
        if (filter->streams & STREAM_BIT(stream) && trace->numbering)
            add_made_sources(reader, trace, row, stream, from_ns);
        else if (filter->streams & STREAM_BIT(stream))
            add_log(reader, trace->timeline, trace->threads[row].logs, stream, from_ns);
    }
}

HOT_INLINE void advance(struct paraver_reader *reader, const struct reader_source *source)
{
    if (source->log)
        foreign_log_advance(source->log);
    else if (source->record->stream == FOREIGN_STATES)
        call_records_next_state(&reader->call_states);
    else
        call_records_next_events(&reader->call_events);
}

HOT_INLINE void keep_wanted(struct paraver_reader *reader, const struct foreign_record *record)
{
    for (size_t index = 0; index < record->event_count; index++) {
        if (paraver_wants(reader->filter, record->events[index].type, record->events[index].type))
            *VECTOR_ADD(reader->events) = record->events[index];
    }
}

/* Regions that begin at one instant are listed as they end: the innermost first. */
static void put_outer_regions_first(ForeignEventVector *events)
{
    struct foreign_event *items = events->items;
    for (size_t first = 0, end = 0; first < events->count; first = end = end + 1) {
        while (end < events->count && items[end].type == TYPE_USER_FUNCTION && items[end].value)
            end++;
        for (size_t last = end; first + 1 < last; first++) {
            uint64_t value = items[first].value;
            items[first].value = items[--last].value;
            items[last].value = value;
        }
    }
}

/* Gathers the wanted events of one record or, if they are to be joined, of its instant. */
static void gather_events(struct paraver_reader *reader, const struct reader_source *source)
{
    struct foreign_record *joined = &reader->joined;
    joined->time_ns = source->record->time_ns;
    joined->stream = FOREIGN_EVENTS;
    joined->cpu = reader->joins_events ? reader->cpu : source->record->cpu;
    reader->events.count = 0;
    for (; source < reader->sources + reader->source_count &&
           source->record->stream == FOREIGN_EVENTS;
         source++) {
        while (source->record->time_ns == joined->time_ns) {
            keep_wanted(reader, source->record);
            advance(reader, source);
            if (!reader->joins_events)
                break;
        }
    }
    if (reader->joins_events && reader->events.count > 1)
        put_outer_regions_first(&reader->events);
    joined->events = reader->events.items;
    joined->event_count = reader->events.count;
}

HOT_INLINE bool is_all_wanted(const struct paraver_filter *filter,
                              const struct foreign_record *record)
{
    for (size_t index = 0; filter->types && index < record->event_count; index++) {
        if (!paraver_wants(filter, record->events[index].type, record->events[index].type))
            return false;
    }
    return true;
}

const struct foreign_record *paraver_reader_next(struct paraver_reader *reader)
{
    if (reader->given)
        advance(reader, reader->given);
    for (;;) {
        const struct reader_source *first = NULL;
        int64_t first_ns = FOREIGN_END_NS;
        for (size_t index = 0; index < reader->source_count; index++) {
            if (reader->sources[index].record->time_ns < first_ns) {
                first = &reader->sources[index];
                first_ns = first->record->time_ns;
            }
        }
        reader->given = first;
        if (!first)
            return NULL;
        /* Of the sources of events, the calls come last, so nothing is to be joined with theirs. */
        if (first->record->stream != FOREIGN_EVENTS ||
            ((!first->log || !reader->joins_events) &&
             is_all_wanted(reader->filter, first->record)))
            return first->record;
        reader->given = NULL;
        gather_events(reader, first);
        if (reader->joined.event_count)
            return &reader->joined;
    }
}

void paraver_reader_release(struct paraver_reader *reader)
{
    for (size_t index = 0; index < MAX_READER_SOURCES; index++)
        g_free(reader->logs[index].events.items);
    call_records_release(&reader->call_states);
    call_records_release(&reader->call_events);
    g_free(reader->events.items);
}

struct foreign_event paraver_call_spanning(const struct paraver_trace *trace, uint32_t row,
                                           int64_t time_ns)
{
    struct call_walk walk = {0};
    call_walk_start(&walk, trace->timeline, row, PART_CALLS);
    call_walk_seek(&walk, time_ns);
    const struct call *call = call_walk_current(&walk);
    uint32_t kind = call && call->begin_ns < time_ns ? trace->timeline->sites[call->site].kind : 0;
    call_block_release(&walk.block);
    return paraver_call_entry(trace, kind);
}

struct foreign_event paraver_call_entry(const struct paraver_trace *trace, uint32_t kind)
{
    if (!timeline_kind_is_mpi(trace->timeline, kind))
        return (struct foreign_event){0};
    if (trace->numbering)
        return (struct foreign_event){trace->numbering->kinds[kind].type, false,
                                      trace->numbering->kinds[kind].entry_value};
    size_t count;
    const struct foreign_call *calls =
        paraver_array(trace, trace->foreign.calls, sizeof *calls, &count);
    return kind < count
               ? (struct foreign_event){(uint32_t)calls[kind].type, false, calls[kind].value}
               : (struct foreign_event){0};
}
