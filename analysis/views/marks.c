#include "analysis/views/marks.h"

#include <math.h>

enum {
    FIRST_LOOK_BACK_SHARE = 1 << 15,
    LOOK_BACK_GROWTH = 32,
};

/* A negative count from a faulty counter is written as a huge one, so all values are signed. */
HOT_INLINE double event_value(const struct windows *windows, uint32_t type, uint64_t written)
{
    const struct int_map_entry *precision = int_map_find(&windows->precisions, type);
    double value = (double)(int64_t)written;
    return UNLIKELY(precision) ? value / pow(10, (double)precision->first) : value;
}

HOT_INLINE struct mark *mark_gap(struct mark *gap, struct mark *to, int64_t next_ns,
                                 int64_t duration_ns)
{
    if (LIKELY(gap->time_ns >= next_ns))
        return to;
    *to = (struct mark){gap->time_ns, MIN(next_ns, duration_ns), .cpu = gap->cpu};
    gap->time_ns = FOREIGN_END_NS;
    return to + 1;
}

/* A state that lasts no time must not cut short one that does. */
HOT_INLINE bool state_counts(const struct mark *gap, const struct paraver_item *state)
{
    return LIKELY(state->end_ns > state->time_ns) ||
           (state->end_ns == state->time_ns &&
            (gap->time_ns == FOREIGN_END_NS || gap->time_ns == state->time_ns));
}

static void mark_items(struct marks *marks)
{
    const struct filter *filter = marks->filter;
    const struct windows *windows = marks->windows;
    paraver_reader_next_items(&marks->reader, &marks->items, BURSTS_PER_BATCH / 2, marks->until_ns);
    const struct paraver_item *items = marks->items.items;
    size_t count = marks->items.count;
    VECTOR_RESERVE(marks->batch, 2 * count + 2);
    struct mark *to = marks->batch.items, gap = marks->gap;
    bool is_plain = !filter->tests_events && !windows->precisions.count;
    for (size_t index = 0; index < count; index++) {
        const struct paraver_item *item = &items[index];
        to = mark_gap(&gap, to, item->time_ns, windows->duration_ns);
        double value = (double)(int64_t)item->value;
        if (item->end_ns == PARAVER_EVENT) {
            value = is_plain ? value : event_value(windows, item->type, item->value);
            if (is_plain || filter_passes_event(filter, item->type, value))
                *to++ = (struct mark){item->time_ns, 0, value, item->type, item->cpu};
        } else if (state_counts(&gap, item)) {
            *to++ = (struct mark){item->time_ns, item->end_ns, value, 0, item->cpu};
            gap.time_ns = item->end_ns;
            gap.cpu = item->cpu;
        }
    }
    if (!count) {
        to = mark_gap(&gap, to, FOREIGN_END_NS, windows->duration_ns);
        *to++ = (struct mark){FOREIGN_END_NS};
    }
    marks->gap = gap;
    marks->batch.count = (size_t)(to - marks->batch.items);
}

static void ask_own_function(struct marks *marks, const struct foreign_record *record)
{
    marks->own_value = own_row_of_record(&marks->own, record, marks->own_value);
    *VECTOR_ADD(marks->batch) = (struct mark){record->time_ns, 0, marks->own_value, 0, record->cpu};
}

static void mark_own_record(struct marks *marks)
{
    const struct foreign_record *record = paraver_reader_next(&marks->reader);
    if (!record) {
        *VECTOR_ADD(marks->batch) = (struct mark){FOREIGN_END_NS};
    } else if (record->stream == FOREIGN_EVENTS) {
        struct foreign_record single = *record;
        for (single.event_count = 1; single.events < record->events + record->event_count;
             single.events++) {
            uint32_t type = single.events->type;
            if (filter_passes_event(marks->filter, type,
                                    event_value(marks->windows, type, single.events->value)))
                ask_own_function(marks, &single);
        }
    } else if (record->stream == FOREIGN_STATES ||
               filter_passes_message(marks->filter, &record->message)) {
        ask_own_function(marks, record);
    }
}

static void mark_point(struct marks *marks, bool is_first)
{
    const struct message_point *point = message_points_current(marks->points);
    if (!is_first) {
        marks->opening_point = *point;
        message_points_advance(marks->points);
    }
    *VECTOR_ADD(marks->batch) = (struct mark){point->time_ns, .cpu = point->cpu};
}

void marks_refill(struct marks *marks)
{
    bool is_first = !marks->batch.count;
    marks->carried = is_first ? (struct mark){0} : *marks->opening;
    for (marks->batch.count = 0; !marks->batch.count;) {
        if (marks->points)
            mark_point(marks, is_first);
        else if (marks->own.function)
            mark_own_record(marks);
        else
            mark_items(marks);
    }
    marks->opening = &marks->carried;
    marks->closing = marks->batch.items;
}

/* Logs are only read forwards, so it tries ever earlier starts. */
void marks_start(struct marks *marks, int64_t from_ns)
{
    const struct windows *windows = marks->windows;
    int64_t until_ns = marks->until_ns;
    marks->until_ns = from_ns;
    for (double back_ns = 1 + (double)windows->duration_ns / FIRST_LOOK_BACK_SHARE;;) {
        int64_t start_ns = back_ns < (double)from_ns ? from_ns - (int64_t)back_ns : 0;
        paraver_reader_start(&marks->reader, windows->trace, &marks->filter->records, marks->row,
                             start_ns);
        marks->gap.time_ns = FOREIGN_END_NS;
        marks->batch.count = 0;
        marks_refill(marks);
        int64_t first_ns = marks->closing->time_ns;
        if (first_ns <= from_ns || !start_ns) {
            marks->until_ns = until_ns;
            return;
        }
        back_ns = LOOK_BACK_GROWTH * MAX(back_ns, (double)(first_ns - from_ns));
    }
}

void marks_release(struct marks *marks)
{
    g_clear_pointer(&marks->points, message_points_close);
    own_row_close(&marks->own);
    paraver_reader_release(&marks->reader);
    g_free(marks->items.items);
    g_free(marks->batch.items);
}
