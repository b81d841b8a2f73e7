/* A view's windows on one trace. A window gives any of its rows as bursts, over any span of time.
 *
 *     windows = windows_open(view, timeline, selection, wanted, count, error);
 *     struct window_worker worker = {windows};        one for each thread
 *     bursts = window_bursts(&worker, window, row, span);
 *     ... bursts_close(bursts);
 *     window_worker_finish(&worker);
 *     windows_check(windows, error);
 */
#pragma once

#include "analysis/views/bursts.h"
#include "analysis/views/filter.h"
#include "formats/int_map.h"

struct windows {
    const struct view *view;
    struct selection selection; /* the asker's ranks, over the whole run */
    struct paraver_trace *trace;
    struct objects objects;
    int64_t duration_ns;
    struct filter *filters;    /* by window; only a single one that is wanted has any */
    struct int_map precisions; /* of event types, where not 0 */
    GError *_Atomic failure;
};

/* Prepares the `wanted` windows, of which any may be NULL. The view, the timeline and the selection
 * must outlive the result. Objects above a thread hold only the selected ranks. */
MUST_USE struct windows *windows_open(const struct view *view, const struct timeline *timeline,
                                      const struct selection *selection,
                                      const struct view_window *const *wanted, size_t count,
                                      GError **error);
void windows_close(struct windows *windows);

/* For a single window, which need not be wanted. No other thread may be using `windows`. */
const struct filter *windows_fit_filter(struct windows *windows, const struct view_window *window);

typedef struct windows Windows;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Windows, windows_close)

/* Streams never fail. After damage, or a failure of a user's function, they give zeros, and this
 * returns false. */
MUST_USE bool windows_check(struct windows *windows, GError **error);

/* Takes the error, and keeps it if it is the first. */
void windows_fail(struct windows *windows, GError *error);

/* What one thread keeps from row to row. */
struct window_worker {
    struct windows *windows;
    GHashTable *own_states;
};

void window_worker_finish(struct window_worker *worker);

/* `object` is of the window's level, and the span lies within the run. */
struct bursts *window_bursts(struct window_worker *worker, const struct view_window *window,
                             uint32_t object, struct span span);

/* True if it must read a row from the start, whatever the span. */
bool window_has_memory(const struct view_window *window);

/* The single window whose filter and labels stand for this one. */
const struct view_window *window_origin(const struct view_window *window);
enum value_meaning window_meaning(const struct view_window *window);
