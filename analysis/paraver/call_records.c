#include "analysis/paraver/call_records.h"

#include "analysis/paraver/numbering.h"

void call_records_next_state(struct call_records *records)
{
    struct foreign_record *record = &records->record;
    const struct paraver_trace *trace = records->trace;
    const struct timeline_row *row = &records->walk.row;
    const struct call *call = call_walk_current(&records->walk);
    int64_t now_ns = record->time_ns = record->end_ns;
    if (call && call->begin_ns <= now_ns) {
        record->end_ns = call->end_ns;
        record->state = trace->numbering->kinds[trace->timeline->sites[call->site].kind].state;
        records->walk.at++;
    } else if (UNLIKELY(now_ns < row->begin_ns)) {
        record->end_ns = row->begin_ns;
        record->state = STATE_NOT_CREATED;
    } else if (call || now_ns < row->end_ns) {
        record->end_ns = call ? call->begin_ns : row->end_ns;
        bool is_summed = now_ns < row->summed.end_ns && record->end_ns > row->summed.begin_ns;
        record->state = is_summed ? STATE_NOT_TRACING : STATE_RUNNING;
    } else {
        record->time_ns = FOREIGN_END_NS;
    }
}

static void add_details(struct call_records *records, uint32_t type)
{
    struct call_walk *walk = &records->walk;
    ForeignEventVector *events = &records->events;
    const struct fold *fold = CALL_WALK_DETAIL(walk, folds, next_fold);
    if (fold)
        add_event(events, TYPE_CALL_COUNT, (uint64_t)fold->count);
    const struct collective_part *part =
        type == TYPE_COLLECTIVE ? CALL_WALK_DETAIL(walk, collectives, next_collective) : NULL;
    if (part) {
        add_event(events, TYPE_SENT_BYTES, (uint64_t)part->sent_bytes);
        add_event(events, TYPE_RECEIVED_BYTES, (uint64_t)part->received_bytes);
        add_event(events, TYPE_COMMUNICATOR, (uint64_t)part->communicator);
        if (part->root == walk->row.rank || part->root == PEER_THIS_ROOT)
            add_event(events, TYPE_IS_ROOT, 1);
    }
    const struct transfer *moved =
        type == TYPE_ONE_SIDED ? CALL_WALK_DETAIL(walk, transfers, next_transfer) : NULL;
    if (moved && (moved->role == ROLE_GIVE || moved->role == ROLE_TAKE) && moved->peer >= 0) {
        add_event(events, TYPE_ONE_SIDED_BYTES, (uint64_t)moved->size_bytes);
        add_event(events, TYPE_ONE_SIDED_TARGET, (uint64_t)moved->peer);
    }
}

HOT_INLINE void enter_call(struct call_records *records, const struct call *call)
{
    const struct numbering *numbering = records->trace->numbering;
    const struct numbered_kind *kind =
        &numbering->kinds[records->trace->timeline->sites[call->site].kind];
    if (LIKELY(kind->type)) {
        add_event(&records->events, kind->type, kind->entry_value);
        if (records->has_details)
            add_details(records, kind->type);
        const size_t *starts = numbering->site_starts + call->site;
        for (size_t index = starts[0]; records->has_callers && index < starts[1]; index++)
            *VECTOR_ADD(records->events) = numbering->callers.items[index];
        records->exit = (struct foreign_event){kind->type, false, kind->exit_value};
        records->exit_ns = call->end_ns;
        records->record.time_ns = call->begin_ns;
    }
    records->walk.at++;
}

void call_records_next_events(struct call_records *records)
{
    struct foreign_record *record = &records->record;
    const struct call *call;
    records->events.count = 0;
    if (records->exit.type) {
        record->time_ns = records->exit_ns;
        add_event(&records->events, records->exit.type, records->exit.value);
        records->exit.type = 0;
        if ((call = call_walk_current(&records->walk)) &&
            UNLIKELY(call->begin_ns == record->time_ns))
            enter_call(records, call);
    } else {
        record->time_ns = FOREIGN_END_NS;
        while (!records->exit.type && (call = call_walk_current(&records->walk)))
            enter_call(records, call);
    }
    record->events = records->events.items;
    record->event_count = records->events.count;
}

void call_records_start(struct call_records *records, const struct paraver_trace *trace,
                        uint32_t row, enum foreign_stream stream, int64_t from_ns)
{
    struct call_walk *walk = &records->walk;
    struct foreign_record *record = &records->record;
    *record = (struct foreign_record){0, stream, trace->threads[row].cpu};
    records->trace = trace;
    records->exit.type = 0;
    call_walk_start(walk, trace->timeline, row,
                    stream == FOREIGN_EVENTS && records->has_details ? PART_CALLS | PART_ALL_DETAILS
                                                                     : PART_CALLS);
    call_walk_seek(walk, from_ns - (stream == FOREIGN_EVENTS));
    if (stream == FOREIGN_STATES) {
        record->end_ns = call_walk_last_end_ns(walk);
        do
            call_records_next_state(records);
        while (record->time_ns < from_ns && record->end_ns <= from_ns);
    } else {
        do
            call_records_next_events(records);
        while (record->time_ns < from_ns);
    }
}

void call_records_release(struct call_records *records)
{
    call_block_release(&records->walk.block);
    g_free(records->events.items);
}
