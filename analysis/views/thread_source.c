#include "analysis/views/thread_source.h"

#include "analysis/views/functions.h"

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

/* The closing mark opens the next burst. */
HOT_INLINE void step(struct thread_source *source)
{
    source->is_opened = source_is_closed(source);
    marks_step(&source->marks);
}

HOT_INLINE struct burst make_burst(void *data, int64_t begin_ns)
{
    struct thread_source *source = data;
    source->value =
        LIKELY(source->is_opened) || source->function->starts_early ? source->give(source) : 0;
    struct burst burst = {
        CLAMP(source->marks.closing->time_ns, begin_ns, source->marks.windows->duration_ns),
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
    g_clear_pointer(&source->others, message_points_close);
    marks_release(&source->marks);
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
    source->marks.windows = worker->windows;
    source->marks.filter = filter;
    source->marks.row = row;
    source->marks.until_ns = span.to_ns;
    source->unit_ns = window->unit_ns;
    if (call->own)
        own_row_open(&source->marks.own, worker, window, call, row);
    if (function->others.kinds)
        source->others = message_points_open(filter, row, function->others);
    /* A late start gives the state that spans it, but not the events since that state began. */
    if (function->traits.has_memory || __builtin_popcount(function->streams) > 1)
        span.from_ns = 0;
    if (function->points)
        source->marks.points =
            message_points_open(filter, row, (struct point_choice){function->points});
    marks_start(&source->marks, span.from_ns);
    if (source_is_closed(source) && !filter->has_met_record)
        filter->has_met_record = true;
    if (source->marks.closing->time_ns <= span.from_ns)
        step(source);
    span.from_ns = MAX(source->marks.opening->time_ns, 0);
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
    return source->is_opened ? source->marks.opening->cpu : source->marks.closing->cpu;
}

struct bursts *thread_cpu_bursts(struct window_worker *worker, const struct view_window *window,
                                 uint32_t row, struct span span)
{
    return open_source(worker, window, row, span, opening_cpu);
}
