#include "analysis/profile/efficiency.h"

#include "analysis/profile/series_sums.h"
#include "formats/foreign_log.h"
#include "formats/totals.h"

static struct timeline_row chosen_row(const struct timeline *timeline,
                                      const struct selection *selection, guint index)
{
    struct timeline_row row = selection_row(selection, timeline, index);
    row.work_begin_ns = MAX(row.work_begin_ns, selection->from_ns);
    row.work_end_ns = MIN(row.work_end_ns, selection->to_ns);
    return row;
}

/* As BSC's tools have it: every thread's time in state 1, over the whole trace. */
static struct useful_time running_time_of(const struct timeline *timeline,
                                          const struct selection *selection)
{
    struct useful_time useful = {0};
    if (!foreign_trace_of(timeline).has_states)
        return useful;
    for (guint index = 0; index < selection->rows->len; index++) {
        struct timeline_row row = selection_row(selection, timeline, index);
        int64_t useful_ns =
            series_total(series_of_row(timeline, selection, &row, SERIES_USEFUL, 0));
        useful.mean_ns += (double)useful_ns / selection->rows->len;
        useful.most_ns = MAX(useful.most_ns, useful_ns);
    }
    useful.measured_ns = selection->to_ns - selection->from_ns;
    return useful;
}

struct useful_time useful_time_of(const struct timeline *timeline,
                                  const struct selection *selection)
{
    if (timeline->header.origin == ORIGIN_PARAVER)
        return running_time_of(timeline, selection);
    CLEANUP(totals_release) struct totals totals = {0};
    struct useful_time useful = {0};
    int64_t begin_ns = INT64_MAX, end_ns = 0, least_paused_ns = INT64_MAX;
    size_t row_count = 0;
    for (guint index = 0; index < selection->rows->len; index++) {
        struct timeline_row row = chosen_row(timeline, selection, index);
        if (row.work_begin_ns >= row.work_end_ns)
            continue;
        totals_clear(&totals);
        totals_add_range(&totals, timeline, &row, row.work_begin_ns, row.work_end_ns, TOTALS_CALLS);
        int64_t useful_ns = row.work_end_ns - row.work_begin_ns, paused_ns = 0;
        for (size_t kind = 0; kind < totals.by_kind.count; kind++) {
            useful_ns -= totals.by_kind.items[kind].sum;
            if (timeline->kinds[kind].call_class == CLASS_PAUSE)
                paused_ns += totals.by_kind.items[kind].sum;
        }
        if (row.thread == 0)
            least_paused_ns = MIN(least_paused_ns, paused_ns);

        row_count++;
        useful.mean_ns += (double)useful_ns;
        useful.most_ns = MAX(useful.most_ns, useful_ns);
        begin_ns = MIN(begin_ns, row.work_begin_ns);
        end_ns = MAX(end_ns, row.work_end_ns);
    }
    if (row_count) {
        useful.mean_ns /= (double)row_count;
        useful.paused_ns = least_paused_ns < INT64_MAX ? least_paused_ns : 0;
        useful.measured_ns = MAX(end_ns - begin_ns - useful.paused_ns, useful.most_ns);
    }
    return useful;
}
