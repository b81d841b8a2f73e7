#include "analysis/profile/row_counters.h"

#include "analysis/profile/overlap.h"
#include "formats/foreign_layout.h"

bool row_counter_next(struct row_counter *counter)
{
    const struct timeline_row *row = counter->row;
    while (counter->next_series < row->series.count) {
        struct timeline_series series = TIMELINE_RECORD(counter->timeline, struct timeline_series,
                                                        row->series, counter->next_series++);
        if (series.type != SERIES_SAMPLED_COUNTS && series.type != SERIES_CALL_COUNTS)
            continue;
        counter->name = (uint32_t)series.index;
        counter->sampled =
            series_find(counter->timeline, row, SERIES_SAMPLED_COUNTS, counter->name);
        counter->at_calls = series_find(counter->timeline, row, SERIES_CALL_COUNTS, counter->name);
        if (series.type == SERIES_SAMPLED_COUNTS || !counter->sampled.count)
            return true;
    }
    return false;
}

enum counter_meaning counter_meaning_of(const char *name)
{
    static const char *const instructions[] = {"papi_tot_ins", "instructions",
                                               "perf_count_hw_instructions", NULL};
    static const char *const cycles[] = {"papi_tot_cyc", "cycles", "cpu-cycles",
                                         "perf_count_hw_cpu_cycles", NULL};
    const char *prefix_end = g_strrstr(name, "::");
    g_autofree char *event = g_ascii_strdown(prefix_end ? prefix_end + 2 : name, -1);
    return g_strv_contains(instructions, event) ? COUNTS_INSTRUCTIONS
           : g_strv_contains(cycles, event)     ? COUNTS_CYCLES
                                                : COUNTS_OTHER;
}

int64_t row_counter_useful(const struct row_counter *counter, const struct selection *selection,
                           struct cpu_uses *uses)
{
    const struct timeline *timeline = counter->timeline;
    const struct timeline_row *row = counter->row;
    /* Readings at MPI's calls are exact, but hold the waits for other threads. */
    bool takes_samples = counter->sampled.count &&
                         (!counter->at_calls.count || timeline->row_count > timeline->rank_count);
    struct series_range range = {timeline, takes_samples ? counter->sampled : counter->at_calls,
                                 MAX(selection->from_ns, row->work_begin_ns),
                                 MIN(selection->to_ns, row->work_end_ns)};
    CLEANUP(int_map_release) struct int_map sums = {0};
    if (timeline->header.origin == ORIGIN_PARAVER) {
        overlap_sum(range, series_find(timeline, row, SERIES_USEFUL, 0), &sums);
        return int_map_get(&sums, 0)->second;
    }
    series_sum(range, &sums);
    if (!takes_samples)
        return int_map_get(&sums, KIND_COMPUTING)->second;
    int64_t count = 0;
    for (const struct int_map_entry *sum = NULL; (sum = int_map_next(&sums, sum));)
        count +=
            cpu_use_of_frame(uses, (uint32_t)int_map_key(sum)) == CPU_EFFECTIVE ? sum->second : 0;
    return count;
}
