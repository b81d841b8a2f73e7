#include "analysis/export/typed_events.h"

#include "formats/paraver_numbers.h"

#include <math.h>

void typed_events_start(struct typed_events *events, const struct timeline *timeline,
                        const struct timeline_row *row, int64_t from_ns)
{
    struct foreign_trace *trace = &events->trace;
    events->log.record.time_ns = FOREIGN_END_NS;
    if (!events->types) {
        *trace = foreign_trace_of(timeline);
        events->types =
            trace->types.size_bytes ? (const void *)timeline_bytes(timeline, trace->types) : NULL;
        events->labels =
            trace->labels.size_bytes ? (const void *)timeline_bytes(timeline, trace->labels) : NULL;
    }
    if (!events->types)
        return;
    struct foreign_row own =
        TIMELINE_RECORD(timeline, struct foreign_row, trace->rows,
                        timeline_rank(timeline, row->rank).first_row + row->thread);
    foreign_log_start(&events->log, timeline, own.logs[FOREIGN_EVENTS], FOREIGN_EVENTS, from_ns);
}

/* 0 if the value has none. */
static uint32_t label_of(const struct typed_events *events, const struct foreign_type *type,
                         uint64_t value)
{
    size_t count = events->labels ? events->trace.labels.size_bytes / sizeof *events->labels : 0;
    if (!type->label_count || (uint64_t)type->first_label + type->label_count > count)
        return 0;
    const struct foreign_label *label =
        foreign_label_find(events->labels + type->first_label, type->label_count, value);
    return label ? label->name : 0;
}

void typed_events_take(struct typed_events *events,
                       void (*visit)(const struct event *event, void *data), void *data)
{
    const struct foreign_record *record = &events->log.record;
    size_t type_count = events->trace.types.size_bytes / sizeof *events->types;
    for (size_t index = 0; index < record->event_count; index++) {
        const struct foreign_event *event = &record->events[index];
        const struct foreign_type *type =
            paraver_type_is_in_no_table(event->type)
                ? foreign_type_find(events->types, type_count, event->type)
                : NULL;
        if (!type || !type->name)
            continue;
        uint32_t label = label_of(events, type, event->value);
        struct event value = {record->time_ns, 0, type->name, label};
        if (label)
            memcpy(&value.detail, &(double){NAN}, sizeof value.detail);
        else
            foreign_event_to_value(event, pow(10, type->precision), &value);
        visit(&value, data);
    }
    foreign_log_advance(&events->log);
}
