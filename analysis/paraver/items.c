#include "analysis/paraver/items.h"

#include "analysis/paraver/numbering.h"

/* A copy on the stack, which the compiler can keep in registers. */
struct batch {
    ParaverItemVector items;
    struct paraver_filter filter;
    size_t wanted_count;
    int64_t until_ns;
    bool has_one_range; /* of types, as most filters have */
    struct paraver_type_range range;
};

HOT_INLINE bool wants_more(const struct batch *batch, int64_t now_ns)
{
    return batch->items.count < batch->wanted_count &&
           (LIKELY(now_ns <= batch->until_ns) || !batch->items.count ||
            batch->items.items[batch->items.count - 1].time_ns <= batch->until_ns);
}

HOT_INLINE void add_state(struct batch *batch, int64_t begin_ns, int64_t end_ns, uint64_t state,
                          uint32_t cpu)
{
    *VECTOR_ADD(batch->items) = (struct paraver_item){begin_ns, end_ns, state, 0, cpu};
}

HOT_INLINE void add_if_wanted(struct batch *batch, int64_t time_ns, uint32_t type, uint64_t value,
                              uint32_t cpu)
{
    if (batch->has_one_range ? type - batch->range.first <= batch->range.last - batch->range.first
                             : paraver_wants(&batch->filter, type, type))
        *VECTOR_ADD(batch->items) = (struct paraver_item){time_ns, PARAVER_EVENT, value, type, cpu};
}

HOT_INLINE void add_record(struct batch *batch, const struct foreign_record *record)
{
    if (record->stream == FOREIGN_STATES) {
        add_state(batch, record->time_ns, record->end_ns, record->state, record->cpu);
        return;
    }
    for (size_t index = 0; index < record->event_count; index++)
        add_if_wanted(batch, record->time_ns, record->events[index].type,
                      record->events[index].value, record->cpu);
}

/* These two do for the rest of a block what call_records.c does for one call. */
HOT_INLINE void add_states_of_calls(struct batch *batch, struct call_records *records)
{
    const struct numbered_kind *kinds = records->trace->numbering->kinds;
    const struct timeline_site *sites = records->trace->timeline->sites;
    const struct call *calls = records->walk.block.calls.items;
    size_t at = records->walk.at, count = records->walk.block.calls.count;
    int64_t now_ns = records->record.end_ns;
    uint32_t cpu = records->record.cpu;
    for (; at < count && wants_more(batch, now_ns); now_ns = calls[at++].end_ns) {
        if (calls[at].begin_ns > now_ns)
            add_state(batch, now_ns, calls[at].begin_ns, STATE_RUNNING, cpu);
        add_state(batch, MAX(now_ns, calls[at].begin_ns), calls[at].end_ns,
                  kinds[sites[calls[at].site].kind].state, cpu);
    }
    records->walk.at = at;
    records->record.end_ns = now_ns;
}

HOT_INLINE void add_events_of_calls(struct batch *batch, struct call_records *records)
{
    const struct numbering numbering = *records->trace->numbering;
    const struct timeline_site *sites = records->trace->timeline->sites;
    const struct call *calls = records->walk.block.calls.items;
    size_t at = records->walk.at, count = records->walk.block.calls.count;
    uint32_t cpu = records->record.cpu;
    bool has_callers = records->has_callers;
    for (; at < count && wants_more(batch, calls[at].begin_ns); at++) {
        const struct call call = calls[at];
        const struct numbered_kind kind = numbering.kinds[sites[call.site].kind];
        if (UNLIKELY(!kind.type))
            continue;
        add_if_wanted(batch, call.begin_ns, kind.type, kind.entry_value, cpu);
        const size_t *starts = numbering.site_starts + call.site;
        for (size_t index = starts[0]; has_callers && index < starts[1]; index++)
            add_if_wanted(batch, call.begin_ns, numbering.callers.items[index].type,
                          numbering.callers.items[index].value, cpu);
        add_if_wanted(batch, call.end_ns, kind.type, kind.exit_value, cpu);
    }
    records->walk.at = at;
}

HOT_INLINE void add_calls(struct batch *batch, struct call_records *records)
{
    const struct foreign_record *record = &records->record;
    const struct timeline_row *row = &records->walk.row;
    while (record->time_ns != FOREIGN_END_NS && wants_more(batch, record->time_ns)) {
        add_record(batch, record);
        if (record->stream == FOREIGN_STATES) {
            if (record->end_ns >= MAX(row->begin_ns, row->summed.end_ns))
                add_states_of_calls(batch, records);
            call_records_next_state(records);
        } else {
            if (!records->exit.type && !records->has_details)
                add_events_of_calls(batch, records);
            call_records_next_events(records);
        }
    }
}

/* Within a block, it decodes into a record on the stack, which can stay in registers. */
HOT_INLINE void add_log(struct batch *batch, struct foreign_log *log, enum foreign_stream stream)
{
    while (log->record.time_ns != FOREIGN_END_NS && wants_more(batch, log->record.time_ns)) {
        add_record(batch, &log->record);
        struct foreign_record record = {log->record.time_ns, stream};
        const uint8_t *from = log->next, *end = log->end;
        while (from < end && wants_more(batch, record.time_ns)) {
            record.time_ns += varint_take_signed(&from);
            from = foreign_payload_take(from, &record, &log->events);
            add_record(batch, &record);
        }
        log->record.time_ns = record.time_ns;
        log->next = from;
        foreign_log_advance(log);
    }
}

void paraver_reader_next_items(struct paraver_reader *reader, ParaverItemVector *items,
                               size_t count, int64_t until_ns)
{
    struct batch batch = {{items->items, 0, items->capacity}, *reader->filter, count, until_ns};
    batch.has_one_range = batch.filter.type_count == 1;
    if (batch.has_one_range)
        batch.range = *batch.filter.types;
    const struct reader_source *only = reader->source_count == 1 ? reader->sources : NULL;
    const struct foreign_record *record;
    if (only && !only->log) {
        add_calls(&batch, only->record->stream == FOREIGN_STATES ? &reader->call_states
                                                                 : &reader->call_events);
    } else if (only && !reader->joins_events) {
        if (only->record->stream == FOREIGN_STATES)
            add_log(&batch, only->log, FOREIGN_STATES);
        else
            add_log(&batch, only->log, FOREIGN_EVENTS);
    } else {
        while (wants_more(&batch, INT64_MAX) && (record = paraver_reader_next(reader)))
            add_record(&batch, record);
    }
    *items = batch.items;
}
