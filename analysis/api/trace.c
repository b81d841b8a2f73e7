#include "analysis/api/trace.h"

#include "analysis/keepsakes.h"

#include <inttypes.h>

static void run_clear(void *data)
{
    struct run *run = data;
    g_clear_pointer(&run->owned, timeline_close);
    g_mutex_clear(&run->lock);
    table_release(&run->texts);
    int_map_release(&run->sites);
}

static ranktape_trace *trace_new(struct run *run, const struct selection *selection)
{
    ranktape_trace *trace = g_new(ranktape_trace, 1);
    *trace = (ranktape_trace){run, *selection};
    g_array_ref(selection->rows);
    return trace;
}

ranktape_trace *trace_lend(const struct timeline *timeline, const struct selection *selection)
{
    struct run *run = g_atomic_rc_box_new0(struct run);
    run->timeline = timeline;
    g_mutex_init(&run->lock);
    return trace_new(run, selection);
}

void trace_take_back(ranktape_trace *trace)
{
    trace->run->timeline = NULL;
    ranktape_close(trace);
}

ranktape_trace *trace_copy(const ranktape_trace *trace)
{
    return trace_new(g_atomic_rc_box_acquire(trace->run), &trace->selection);
}

void ranktape_close(ranktape_trace *trace)
{
    if (!trace)
        return;
    g_atomic_rc_box_release_full(trace->run, run_clear);
    selection_release(&trace->selection);
    g_free(trace);
}

const struct timeline *trace_timeline(const ranktape_trace *trace)
{
    if (trace && trace->run->timeline)
        return trace->run->timeline;
    /* A NULL comes from a call that failed, whose reason says more. */
    if (trace || !*ranktape_error())
        ranktape_fail(trace ? "the trace ended with the table that it was given to"
                            : "the trace is NULL");
    return NULL;
}

int trace_check(const ranktape_trace *trace)
{
    g_autoptr(GError) error = NULL;
    return timeline_check(trace->run->timeline, &error) ? 0 : api_fail(error);
}

char *debug_servers_hide(void)
{
    char *servers = g_strdup(g_getenv("DEBUGINFOD_URLS"));
    if (servers)
        g_unsetenv("DEBUGINFOD_URLS");
    return servers;
}

void debug_servers_restore(char **servers)
{
    if (*servers)
        g_setenv("DEBUGINFOD_URLS", *servers, true);
    g_free(*servers);
}

ranktape_trace *ranktape_open(const char *input)
{
    if (!input) {
        ranktape_fail("name a recording or a trace");
        return NULL;
    }
    g_autoptr(GError) error = NULL;
    CLEANUP(selection_release) struct selection whole = {0};
    HIDE_DEBUG_SERVERS;
    g_autoptr(Timeline) timeline = merger_open(input, MERGE_IF_NEEDED, &api_observer, &error);
    if (!timeline || !selection_parse(&whole, &(struct selection_text){0}, timeline, &error)) {
        api_fail(error);
        return NULL;
    }
    whole.observer = &api_observer;
    if (timeline->is_fresh)
        keepsakes_save(timeline, &api_observer);
    ranktape_trace *trace = trace_lend(timeline, &whole);
    trace->run->owned = g_steal_pointer(&timeline);
    return trace;
}

ranktape_trace *ranktape_select(const ranktape_trace *trace, int64_t from_ns, int64_t to_ns,
                                const char *ranks)
{
    const struct timeline *timeline = trace_timeline(trace);
    if (!timeline)
        return NULL;
    struct selection part = trace->selection;
    part.from_ns = MAX(from_ns, 0);
    part.to_ns = MIN(to_ns, timeline->header.duration_ns);
    if (part.from_ns >= part.to_ns) {
        ranktape_fail("the time from %" PRId64 " to %" PRId64
                      " ns holds nothing of the run, which took %" PRId64 " ns",
                      from_ns, to_ns, timeline->header.duration_ns);
        return NULL;
    }
    g_autoptr(GError) error = NULL;
    CLEANUP(selection_release) struct selection named = {0};
    if (ranks) {
        if (!selection_parse(&named, &(struct selection_text){.ranks = (char *)ranks}, timeline,
                             &error)) {
            api_fail(error);
            return NULL;
        }
        part.rows = named.rows;
        part.rank_count = named.rank_count;
    }
    return trace_new(g_atomic_rc_box_acquire(trace->run), &part);
}

int ranktape_get_extent(const ranktape_trace *trace, struct ranktape_extent *extent)
{
    const struct timeline *timeline = trace_timeline(trace);
    if (!timeline)
        return -1;
    *extent = (struct ranktape_extent){
        .from_ns = trace->selection.from_ns,
        .to_ns = trace->selection.to_ns,
        .duration_ns = timeline->header.duration_ns,
        .rank_count = (int32_t)timeline->rank_count,
        .row_count = (int32_t)trace->selection.rows->len,
        .name_count = (int32_t)timeline->kind_count,
    };
    return 0;
}

int ranktape_get_row(const ranktape_trace *trace, int32_t index, struct ranktape_row *row)
{
    const struct timeline *timeline = trace_timeline(trace);
    if (!timeline)
        return -1;
    const struct selection *selection = &trace->selection;
    if ((guint)index >= selection->rows->len)
        return ranktape_fail("there is no row %" PRId32 "; the chosen ranks have rows 0 to %u",
                             index, selection->rows->len - 1);
    struct timeline_row stored = selection_row(selection, timeline, (guint)index);
    *row = (struct ranktape_row){
        .host = timeline_text(timeline, timeline_rank(timeline, stored.rank).host),
        .begin_ns = CLAMP(stored.begin_ns, selection->from_ns, selection->to_ns),
        .end_ns = CLAMP(stored.end_ns, selection->from_ns, selection->to_ns),
        .rank = (int32_t)stored.rank,
        .thread = (int32_t)stored.thread,
    };
    return trace_check(trace);
}
