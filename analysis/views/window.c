#include "analysis/views/stages.h"

#include <stdatomic.h>

enum {
    /* An open thread holds a decoded block. With more, they are read a few at a time into a file.
     */
    MOST_OPEN_THREADS = 512,
    GROUP_THREADS = 128,
    MOST_STAGES = 2 * VIEW_LEVELS + MAX_TOP_COMPOSES + 1,
};

static enum view_level level_below(enum view_level level)
{
    return level == LEVEL_CPU ? LEVEL_THREAD : level - 1;
}

/* The functions that take effect, from the last to the first. */
static size_t list_calls(const struct view_window *window, const struct view_call **calls)
{
    size_t count = 0;
    for (size_t top = window->top_count; top--;)
        calls[count++] = &window->top_composes[top];
    for (enum view_level level = window->level;; level = level_below(level)) {
        calls[count++] = &window->composes[level];
        bool is_first = level == window->first_level;
        calls[count++] =
            is_first && window->parents[0] ? &window->operation : &window->functions[level];
        if (is_first)
            return count;
    }
}

static bool has_memory(const struct view_call *call)
{
    return call->function && call->function->has_memory;
}

bool window_has_memory(const struct view_window *window)
{
    const struct view_call *calls[MOST_STAGES];
    for (size_t index = list_calls(window, calls); index--;) {
        if (has_memory(calls[index]))
            return true;
    }
    return window->parents[0] &&
           (window->shifts[0] || window->shifts[1] || window_has_memory(window->parents[0]) ||
            window_has_memory(window->parents[1]));
}

enum value_meaning window_meaning(const struct view_window *window)
{
    const struct view_call *calls[MOST_STAGES];
    for (size_t index = 0, count = list_calls(window, calls); index < count; index++) {
        if (calls[index]->function && calls[index]->function->meaning != MEANS_SAME)
            return calls[index]->function->meaning;
    }
    return window->parents[0] ? window_meaning(window->parents[0]) : MEANS_NUMBER;
}

const struct view_window *window_origin(const struct view_window *window)
{
    return window->parents[0] ? window_origin(window->parents[0]) : window;
}

static struct span span_for(const struct windows *windows, bool needs_all, struct span span)
{
    return needs_all ? (struct span){0, windows->duration_ns} : span;
}

static struct bursts *level_bursts(struct window_worker *worker, const struct view_window *window,
                                   enum view_level level, uint32_t object, struct span span);

static struct bursts *derived_bursts(struct window_worker *worker, const struct view_window *window,
                                     uint32_t object, struct span span)
{
    const struct windows *windows = worker->windows;
    span = span_for(windows,
                    has_memory(&window->operation) || window->shifts[0] || window->shifts[1], span);
    struct bursts *sides[2];
    for (int side = 0; side < 2; side++) {
        const struct view_window *parent = window->parents[side];
        sides[side] = window_bursts(
            worker, parent,
            objects_above(&windows->objects, window->first_level, object, parent->level), span);
        if (window->shifts[side])
            sides[side] = shift_bursts(sides[side], window->shifts[side], windows->duration_ns);
    }
    return derive_bursts(window, sides[0], sides[1], span);
}

static struct bursts *child_bursts(struct window_worker *worker, const struct view_window *window,
                                   enum view_level level, uint32_t object, uint32_t child,
                                   struct span span)
{
    struct bursts *bursts = level_bursts(worker, window, level_below(level), child, span);
    return level == LEVEL_CPU
               ? bursts_on_cpu(bursts, thread_cpu_bursts(worker, window, child, span), object + 1,
                               span)
               : bursts;
}

static size_t count_leaves(const struct objects *objects, enum view_level level, uint32_t object)
{
    if (level == LEVEL_CPU)
        return objects->threads_by_cpu ? objects->threads_by_cpu[object].count : 0;
    struct object_range leaves =
        objects_below(objects, level, object, level_is_hardware(level) ? LEVEL_CPU : LEVEL_THREAD);
    return leaves.end - leaves.first;
}

/* The children of one row, while they are being opened. */
struct family {
    const struct view_call *call;
    struct span span;
    struct bursts **children;
    size_t count;
    size_t row_count;
    struct spill *spill;
    size_t spilled_count;
    size_t open_threads;
};

static void put_group_aside(struct family *family)
{
    struct bursts **group = family->children + family->spilled_count;
    size_t count = family->count - family->spilled_count;
    if (!family->spill || !count)
        return;
    *group = spill_bursts(family->spill,
                          count > 1 ? combine_bursts(family->call, group, count, 0, family->span)
                                    : *group,
                          family->span);
    family->count = ++family->spilled_count;
    family->open_threads = 0;
}

static void add_child(struct family *family, struct bursts *child, size_t thread_count)
{
    family->children[family->count++] = child;
    family->row_count++;
    family->open_threads += thread_count;
    if (family->open_threads >= GROUP_THREADS || !combines_in_groups(family->call))
        put_group_aside(family);
}

static struct bursts *combined_bursts(struct window_worker *worker,
                                      const struct view_window *window, enum view_level level,
                                      uint32_t object, struct span span)
{
    const struct objects *objects = &worker->windows->objects;
    const struct view_call *call = &window->functions[level];
    span.from_ns = has_memory(call) ? 0 : span.from_ns;
    const ObjectVector *threads = level == LEVEL_CPU ? &objects->threads_by_cpu[object] : NULL;
    struct object_range range = level == LEVEL_CPU
                                    ? (struct object_range){0, (uint32_t)threads->count}
                                    : objects_below(objects, level, object, level - 1);
    size_t most = range.end - range.first;
    struct family family = {call, span, g_new(struct bursts *, most)};
    if (most > 1 && count_leaves(objects, level, object) > MOST_OPEN_THREADS)
        family.spill =
            spill_new(worker->windows, combines_in_groups(call) ? most / GROUP_THREADS + 1 : most);
    for (uint32_t index = range.first; index < range.end; index++) {
        uint32_t child = level == LEVEL_CPU ? threads->items[index] : index;
        if (objects->is_selected[level_below(level)][child])
            add_child(&family, child_bursts(worker, window, level, object, child, span),
                      count_leaves(objects, level_below(level), child));
    }
    put_group_aside(&family);
    g_clear_pointer(&family.spill, spill_unref);
    struct bursts *bursts =
        combine_bursts(call, family.children, family.count, family.row_count, span);
    g_free(family.children);
    return bursts;
}

static struct bursts *level_bursts(struct window_worker *worker, const struct view_window *window,
                                   enum view_level level, uint32_t object, struct span span)
{
    const struct view_call *compose = &window->composes[level];
    span = span_for(worker->windows, has_memory(compose), span);
    struct bursts *bursts = level != window->first_level
                                ? combined_bursts(worker, window, level, object, span)
                            : window->parents[0] ? derived_bursts(worker, window, object, span)
                                                 : thread_bursts(worker, window, object, span);
    return compose_bursts(worker, window, compose, object, bursts);
}

struct bursts *window_bursts(struct window_worker *worker, const struct view_window *window,
                             uint32_t object, struct span span)
{
    for (size_t top = 0; top < window->top_count; top++)
        span = span_for(worker->windows, has_memory(&window->top_composes[top]), span);
    struct bursts *bursts = level_bursts(worker, window, window->level, object, span);
    for (size_t top = 0; top < window->top_count; top++)
        bursts = compose_bursts(worker, window, &window->top_composes[top], object, bursts);
    return bursts;
}

const struct filter *windows_fit_filter(struct windows *windows, const struct view_window *window)
{
    struct filter *filter = &windows->filters[window->index];
    if (!filter->window)
        filter_init(filter, window, &windows->objects,
                    thread_function_streams(&window->functions[LEVEL_THREAD]));
    return filter;
}

static bool prepare(struct windows *windows, const struct view_window *window, GError **error)
{
    if (window->parents[0])
        return prepare(windows, window->parents[0], error) &&
               prepare(windows, window->parents[1], error);
    struct paraver_filter all = windows_fit_filter(windows, window)->records;
    all.streams = thread_function_all_streams(&window->functions[LEVEL_THREAD]);
    return paraver_prepare(windows->trace, &all, error);
}

struct windows *windows_open(const struct view *view, const struct timeline *timeline,
                             const struct selection *selection,
                             const struct view_window *const *wanted, size_t count, GError **error)
{
    g_autoptr(Windows) windows = g_new0(struct windows, 1);
    windows->view = view;
    windows->selection = *selection;
    windows->selection.from_ns = 0;
    windows->selection.to_ns = windows->duration_ns = timeline->header.duration_ns;
    windows->filters = g_new0(struct filter, view->windows->len);
    struct paraver_trace *trace = paraver_trace_open(timeline, &windows->selection, NULL);
    windows->trace = trace;
    for (size_t index = 0; index < trace->types.count; index++) {
        const struct paraver_event_type *type = &trace->types.items[index];
        if (type->precision)
            int_map_get(&windows->precisions, type->type)->first = type->precision;
    }
    const struct view_window *of_hardware = NULL;
    for (size_t index = 0; index < count; index++) {
        if (wanted[index] && level_is_hardware(wanted[index]->level))
            of_hardware = wanted[index];
    }
    if (of_hardware && !trace->nodes.count) {
        view_fail(view, of_hardware->line, error,
                  "the window '%s' has rows of hardware, but the trace names no nodes or CPUs",
                  of_hardware->name);
        return NULL;
    }
    objects_init(&windows->objects, trace, of_hardware != NULL);
    for (size_t index = 0; index < count; index++) {
        if (wanted[index] && !prepare(windows, wanted[index], error))
            return NULL;
    }
    return g_steal_pointer(&windows);
}

void windows_fail(struct windows *windows, GError *error)
{
    if (!atomic_compare_exchange_strong(&windows->failure, &(GError *){NULL}, error))
        g_error_free(error);
}

bool windows_check(struct windows *windows, GError **error)
{
    if (!paraver_check(windows->trace, error))
        return false;
    if (windows->failure)
        g_propagate_error(error, g_error_copy(windows->failure));
    return !windows->failure;
}

void windows_close(struct windows *windows)
{
    for (guint index = 0; index < windows->view->windows->len; index++)
        filter_release(&windows->filters[index]);
    g_free(windows->filters);
    objects_release(&windows->objects);
    int_map_release(&windows->precisions);
    paraver_trace_close(windows->trace);
    if (windows->failure)
        g_error_free(windows->failure);
    g_free(windows);
}
