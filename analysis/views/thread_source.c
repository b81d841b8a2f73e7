#include "analysis/views/thread_source.h"

#include "analysis/views/functions.h"

#include <math.h>

#define NO_STATE_NS INT64_MAX

enum {
    FIRST_LOOK_BACK_SHARE = 1 << 15,
    LOOK_BACK_GROWTH = 32,
};

static const struct thread_function *function_of(const struct view_call *call)
{
    return (const struct thread_function *)call->function;
}

unsigned thread_function_streams(const struct view_call *call)
{
    return call->own ? call->own->streams : function_of(call)->streams;
}

unsigned thread_function_all_streams(const struct view_call *call)
{
    const struct thread_function *function = function_of(call);
    return thread_function_streams(call) | point_streams(function->points | function->others.kinds);
}

HOT_INLINE void take_record(struct thread_source *source)
{
    source->record = paraver_reader_next(&source->reader);
    source->next_event = 0;
}

/* A negative count from a faulty counter is written as a huge one, so all values are signed. */
HOT_INLINE double value_of(const struct windows *windows, const struct foreign_event *event)
{
    const struct int_map_entry *precision = int_map_find(&windows->precisions, event->type);
    double value = (double)(int64_t)event->value;
    return UNLIKELY(precision) ? value / pow(10, (double)precision->first) : value;
}

RARE static void tell_own_function(struct thread_source *source, struct foreign_record record)
{
    if (record.stream == FOREIGN_EVENTS) {
        record.events += source->next_event - 1;
        record.event_count = 1;
    }
    source->own_value = own_row_of_record(&source->own, &record, source->own_value);
}

/* False if the record, or its next event, makes no mark. */
HOT_INLINE bool mark_record(struct thread_source *source, const struct foreign_record *record,
                            struct mark *mark)
{
    const struct filter *filter = source->filter;
    *mark = (struct mark){record->time_ns, .cpu = record->cpu};
    if (record->stream == FOREIGN_EVENTS) {
        if (UNLIKELY(!record->event_count))
            return false;
        const struct foreign_event *event = &record->events[source->next_event++];
        mark->type = event->type;
        mark->value = value_of(source->windows, event);
        return !filter->tests_events || filter_passes_event(filter, mark->type, mark->value);
    }
    if (record->stream != FOREIGN_STATES)
        return filter_passes_message(filter, &record->message);
    /* A state that lasts no time must not cut short one that does. */
    if (UNLIKELY(record->end_ns <= record->time_ns) &&
        (record->end_ns < record->time_ns ||
         (source->state_end_ns != NO_STATE_NS && source->state_end_ns > record->time_ns)))
        return false;
    mark->end_ns = source->state_end_ns = record->end_ns;
    mark->value = (double)record->state;
    source->state_cpu = record->cpu;
    return true;
}

HOT_INLINE void find_record_mark(struct thread_source *source, struct mark *mark)
{
    for (bool is_found = false; !is_found;) {
        const struct foreign_record *record = source->record;
        int64_t next_ns = record ? record->time_ns : FOREIGN_END_NS;
        if (UNLIKELY(source->state_end_ns < next_ns) && !source->own.function) {
            *mark = (struct mark){source->state_end_ns, MIN(next_ns, source->windows->duration_ns),
                                  .cpu = source->state_cpu};
            source->state_end_ns = NO_STATE_NS;
            return;
        }
        if (UNLIKELY(!record)) {
            *mark = (struct mark){FOREIGN_END_NS};
            return;
        }
        is_found = mark_record(source, record, mark);
        if (UNLIKELY(source->own.function) && is_found)
            tell_own_function(source, *record);
        if (record->stream != FOREIGN_EVENTS || source->next_event >= record->event_count)
            take_record(source);
    }
}

static void mark_current_point(struct thread_source *source)
{
    const struct message_point *point = message_points_current(source->points);
    source->closing = (struct mark){point->time_ns, .cpu = point->cpu};
}

/* The closing mark opens the next burst. */
HOT_INLINE void step(struct thread_source *source)
{
    source->opening = source->closing;
    source->is_opened = source_is_closed(source);
    if (source->points) {
        source->point = *message_points_current(source->points);
        message_points_advance(source->points);
        mark_current_point(source);
    } else {
        source->opening.value = source->own.function ? source->own_value : source->opening.value;
        find_record_mark(source, &source->closing);
    }
}

HOT_INLINE struct burst make_burst(void *data, int64_t begin_ns)
{
    struct thread_source *source = data;
    source->value =
        LIKELY(source->is_opened) || source->function->starts_early ? source->give(source) : 0;
    struct burst burst = {CLAMP(source->closing.time_ns, begin_ns, source->windows->duration_ns),
                          source->value};
    step(source);
    return burst;
}

static void refill(struct bursts *bursts)
{
    bursts_make(bursts, make_burst);
}

static void release(struct bursts *bursts)
{
    struct thread_source *source = (struct thread_source *)bursts;
    g_clear_pointer(&source->points, message_points_close);
    g_clear_pointer(&source->others, message_points_close);
    paraver_reader_release(&source->reader);
    own_row_close(&source->own);
}

/* Finds a mark at or before `from_ns`, or else the first. Logs are only read forwards, so it tries
 * ever earlier starts. */
static void find_first_mark(struct thread_source *source, int64_t from_ns)
{
    const struct windows *windows = source->windows;
    double back_ns = 1 + (double)windows->duration_ns / FIRST_LOOK_BACK_SHARE;
    for (;;) {
        int64_t start_ns = back_ns < (double)from_ns ? from_ns - (int64_t)back_ns : 0;
        paraver_reader_start(&source->reader, windows->trace, &source->filter->records, source->row,
                             start_ns);
        source->state_end_ns = NO_STATE_NS;
        take_record(source);
        find_record_mark(source, &source->closing);
        if (source->closing.time_ns <= from_ns || !start_ns)
            return;
        back_ns = LOOK_BACK_GROWTH * MAX(back_ns, (double)(source->closing.time_ns - from_ns));
    }
}

static struct bursts *open_source(struct window_worker *worker, const struct view_window *window,
                                  uint32_t row, struct span span,
                                  double (*give)(struct thread_source *))
{
    const struct view_call *call = &window->functions[LEVEL_THREAD];
    const struct thread_function *function = function_of(call);
    struct filter *filter = &worker->windows->filters[window->index];
    struct thread_source *source = g_new0(struct thread_source, 1);
    source->function = function;
    source->give = give;
    source->parameters = call->parameters;
    source->windows = worker->windows;
    source->filter = filter;
    source->row = row;
    source->unit_ns = window->unit_ns;
    if (call->own)
        own_row_open(&source->own, worker, window, call, row);
    if (function->others.kinds)
        source->others = message_points_open(filter, row, function->others);
    /* A late start gives the state that spans it, but not the events since that state began. */
    if (function->traits.has_memory || __builtin_popcount(function->streams) > 1)
        span.from_ns = 0;
    if (function->points) {
        source->points = message_points_open(filter, row, (struct point_choice){function->points});
        mark_current_point(source);
    } else {
        find_first_mark(source, span.from_ns);
    }
    if (source_is_closed(source) && !filter->has_met_record)
        filter->has_met_record = true;
    if (source->closing.time_ns <= span.from_ns)
        step(source);
    span.from_ns = MAX(source->opening.time_ns, 0);
    return bursts_start(&source->maker, span, refill, release);
}

struct bursts *thread_bursts(struct window_worker *worker, const struct view_window *window,
                             uint32_t row, struct span span)
{
    return open_source(worker, window, row, span,
                       function_of(&window->functions[LEVEL_THREAD])->give);
}

static double opening_cpu(struct thread_source *source)
{
    return source->is_opened ? source->opening.cpu : source->closing.cpu;
}

struct bursts *thread_cpu_bursts(struct window_worker *worker, const struct view_window *window,
                                 uint32_t row, struct span span)
{
    return open_source(worker, window, row, span, opening_cpu);
}
