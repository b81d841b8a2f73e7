#include "analysis/profile/full_file.h"
#include "analysis/profile/series_sums.h"
#include "analysis/registry.h"

struct counter {
    uint32_t name;
    bool is_sampled;
    bool is_read_at_calls;
    int64_t sampled;
    int64_t in_calls;
    int64_t between_calls;
};

static struct counter *counter_named(GArray *counters, uint32_t name)
{
    for (guint index = 0; index < counters->len; index++) {
        if (g_array_index(counters, struct counter, index).name == name)
            return &g_array_index(counters, struct counter, index);
    }
    g_array_append_vals(counters, &(struct counter){name}, 1);
    return &g_array_index(counters, struct counter, counters->len - 1);
}

static void add_series(GArray *counters, struct timeline_series series, struct series_range range)
{
    struct counter *counter = counter_named(counters, (uint32_t)series.index);
    if (series.type == SERIES_SAMPLED_COUNTS) {
        counter->is_sampled = true;
        counter->sampled += series_total(range);
        return;
    }
    CLEANUP(int_map_release) struct int_map by_kind = {0};
    series_sum(range, &by_kind);
    counter->is_read_at_calls = true;
    for (const struct int_map_entry *sum = NULL; (sum = int_map_next(&by_kind, sum));)
        *(int_map_key(sum) == KIND_COMPUTING ? &counter->between_calls : &counter->in_calls) +=
            sum->second;
}

static void fill(struct table *table, const struct timeline *timeline,
                 const struct selection *selection)
{
    g_autoptr(GArray) counters = g_array_new(false, false, sizeof(struct counter));
    for (guint index = 0; index < selection->rows->len; index++) {
        struct timeline_row row = selection_row(selection, timeline, index);
        g_array_set_size(counters, 0);
        for (uint64_t at = 0; at < row.series.count; at++) {
            struct timeline_series series =
                TIMELINE_RECORD(timeline, struct timeline_series, row.series, at);
            if (series.type == SERIES_SAMPLED_COUNTS || series.type == SERIES_CALL_COUNTS)
                add_series(counters, series,
                           (struct series_range){timeline, series.nodes, selection->from_ns,
                                                 selection->to_ns});
        }
        for (guint at = 0; at < counters->len; at++) {
            const struct counter *counter = &g_array_index(counters, struct counter, at);
            bool has_calls = counter->is_read_at_calls && !lacks_marks(&row, selection);
            struct value count =
                counter->is_sampled
                    ? value_if(!lacks_samples(&row, selection), VALUE_COUNT, counter->sampled)
                    : value_if(has_calls, VALUE_COUNT, counter->in_calls + counter->between_calls);
            table_add(table, value_number(VALUE_ID, row.rank));
            table_add(table, value_number(VALUE_ID, row.thread));
            table_add(table, value_text(timeline_text(timeline, counter->name)));
            table_add(table, count);
            table_add(table, value_if(has_calls, VALUE_COUNT, counter->in_calls));
            table_add(table, value_if(has_calls, VALUE_COUNT, counter->between_calls));
        }
    }
}

static const struct column columns[] = {
    RANK_COLUMN,
    THREAD_COLUMN,
    {"counter", VALUE_TEXT, "PAPI's name for it"},
    {"count", VALUE_COUNT, "what it counted in the chosen time", COLUMN_COST},
    {"in_calls", VALUE_COUNT, "the part inside MPI calls; needs TRACE_CALL_COUNTERS", COLUMN_COST},
    {"between_calls", VALUE_COUNT,
     "the part between two calls with no pause between them, so the parts may add up to less",
     COLUMN_COST},
};

const struct analysis counters_analysis = {
    "counters", "Each thread's performance counters", columns, G_N_ELEMENTS(columns), fill,
};
