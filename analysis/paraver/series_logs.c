/* A series has its spans in the order of their ends, and Paraver wants both ends in time. */
#include "analysis/paraver/log_store.h"
#include "analysis/paraver/numbering.h"
#include "formats/series.h"

#include <math.h>

struct turning {
    struct sort_feed *feed;
    uint32_t row;
    bool is_main_thread;
    struct timeline_series series;
    ForeignEventVector events;
};

static void put_events(struct turning *turning, int64_t time_ns)
{
    const struct selection *selection = turning->feed->trace->selection;
    if (time_ns >= selection->from_ns && time_ns <= selection->to_ns && turning->events.count)
        sort_feed_add(turning->feed, turning->row,
                      &(struct foreign_record){time_ns, FOREIGN_EVENTS,
                                               .events = turning->events.items,
                                               .event_count = turning->events.count});
    turning->events.count = 0;
}

static void turn_span(struct turning *turning, const struct event *event)
{
    const struct paraver_trace *trace = turning->feed->trace;
    ForeignEventVector *events = &turning->events;
    int64_t end_ns = event->begin_ns + event->length_ns;
    if (event->begin_ns < trace->selection->from_ns && end_ns <= trace->selection->from_ns)
        return;
    if (turning->series.type == SERIES_REGIONS) {
        add_event(events, TYPE_USER_FUNCTION, (uint64_t)event->subject + FIRST_REGION_VALUE);
    } else {
        if (turning->is_main_thread)
            add_event(events, TYPE_PARALLEL, PARALLEL_REGION);
        numbering_add_stack(trace, (uint32_t)event->subject, TYPE_PARALLEL_FUNCTION,
                            TYPE_PARALLEL_LINE, 1, events);
    }
    size_t count = events->count;
    put_events(turning, MAX(event->begin_ns, trace->selection->from_ns));
    for (; events->count < count; events->count++)
        events->items[events->count].value = 0;
    put_events(turning, MIN(end_ns, trace->selection->to_ns));
}

static void turn_value(struct turning *turning, const struct event *event)
{
    const struct int_map_entry *known =
        int_map_find(&turning->feed->trace->numbering->values, (uint64_t)event->subject);
    double real = event_value(event),
           scaled = known ? round(real * pow(10, (double)known->second)) : NAN;
    bool is_exact = known && event->amount && (isnan(real) || !known->second);
    if (!is_exact && !(fabs(scaled) < 0x1p63))
        return;
    *VECTOR_ADD(turning->events) = (struct foreign_event){
        (uint32_t)known->first, scaled < 0, (uint64_t)(is_exact ? event->amount : (int64_t)scaled)};
    put_events(turning, event->begin_ns);
}

static void turn_event(const struct event *event, void *data)
{
    struct turning *turning = data;
    const struct paraver_trace *trace = turning->feed->trace;
    enum series_type type = turning->series.type;
    if (type == SERIES_REGIONS || type == SERIES_TEAMS) {
        turn_span(turning, event);
    } else if (type == SERIES_VALUES) {
        turn_value(turning, event);
    } else if (type == SERIES_ON_CPU || type == SERIES_OFF_CPU) {
        add_event(&turning->events,
                  type == SERIES_ON_CPU ? TYPE_SAMPLED_NS : TYPE_SAMPLED_OFF_CPU_NS,
                  (uint64_t)event->amount);
        numbering_add_stack(trace, (uint32_t)event->subject, TYPE_SAMPLED_FUNCTION,
                            TYPE_SAMPLED_LINE, PARAVER_DEPTHS, &turning->events);
    } else {
        const struct int_map_entry *known =
            int_map_find(&trace->numbering->counters, turning->series.index);
        if (known)
            add_event(&turning->events, (uint32_t)known->first, (uint64_t)event->amount);
    }
    put_events(turning, event->begin_ns + event->length_ns);
}

static void turn_rows(struct sort_feed *feed)
{
    const struct timeline *timeline = feed->trace->timeline;
    const struct selection *selection = feed->trace->selection;
    struct turning turning = {feed};
    for (uint32_t index = feed->first; index < feed->end; index++) {
        struct timeline_row row = selection_row(selection, timeline, index);
        turning.row = g_array_index(selection->rows, uint32_t, index);
        turning.is_main_thread = row.thread == 0;
        for (uint64_t at = 0; at < row.series.count; at++) {
            turning.series = TIMELINE_RECORD(timeline, struct timeline_series, row.series, at);
            if (!series_repeats_another(timeline, &row, &turning.series))
                series_visit(
                    (struct series_range){timeline, turning.series.nodes, 0, selection->to_ns},
                    turn_event, &turning);
        }
    }
    g_free(turning.events.items);
}

struct log_store *series_logs_new(const struct paraver_trace *trace, GError **error)
{
    return log_store_new((struct sort_job){trace, trace->selection->rows->len, turn_rows}, error);
}
