#include "analysis/profile/samples.h"

#include "analysis/machine/facts.h"
#include "analysis/profile/full_file.h"
#include "analysis/profile/series_sums.h"

void samples_visit(const struct timeline *timeline, const struct selection *selection,
                   void (*visit)(uint32_t frame, enum measure measure, int64_t time_ns, void *data),
                   void *data)
{
    struct int_map by_frame[MEASURES] = {0};
    for (guint index = 0; index < selection->rows->len; index++) {
        struct timeline_row row = selection_row(selection, timeline, index);
        series_sum(series_of_row(timeline, selection, &row, SERIES_ON_CPU, 0), &by_frame[ON_CPU]);
        series_sum(series_of_row(timeline, selection, &row, SERIES_OFF_CPU, 0), &by_frame[OFF_CPU]);
    }
    for (enum measure measure = 0; measure < MEASURES; measure++) {
        struct int_map *sums = &by_frame[measure];
        for (const struct int_map_entry *sum = NULL; (sum = int_map_next(sums, sum));)
            visit((uint32_t)int_map_key(sum), measure, sum->second, data);
        int_map_release(sums);
    }
}

bool row_has_samples(const struct timeline *timeline, const struct selection *selection,
                     const struct timeline_row *row)
{
    const char *sampler = facts_find(facts_of_rank(timeline, row->rank), -1, "sampler");
    return *sampler && !g_str_equal(sampler, "none") && !lacks_samples(row, selection);
}

int sampled_times_compare(const struct sampled_times *one, const struct sampled_times *other)
{
    int64_t keys[][2] = {
        {other->self_ns[ON_CPU] + other->self_ns[OFF_CPU],
         one->self_ns[ON_CPU] + one->self_ns[OFF_CPU]},
        {other->total_ns[ON_CPU] + other->total_ns[OFF_CPU],
         one->total_ns[ON_CPU] + one->total_ns[OFF_CPU]},
    };
    return compare_keys(keys, G_N_ELEMENTS(keys));
}

void table_add_sampled_times(struct table *table, const struct sampled_times *times)
{
    for (enum measure measure = 0; measure < MEASURES; measure++) {
        table_add(table, value_number(VALUE_TIME, times->self_ns[measure]));
        table_add(table, value_number(VALUE_TIME, times->total_ns[measure]));
    }
}
