#include "analysis/profile/rank_totals.h"
#include "analysis/registry.h"

static int compare_by_time(const void *left, const void *right, void *timeline)
{
    const struct total *one = left, *other = right;
    if (one->sum != other->sum)
        return one->sum > other->sum ? -1 : 1;
    return strcmp(timeline_kind_name(timeline, (uint32_t)one->key),
                  timeline_kind_name(timeline, (uint32_t)other->key));
}

static void fill(struct table *table, const struct timeline *timeline,
                 const struct selection *selection)
{
    for (struct rank_totals each = {timeline, selection, TOTALS_CALLS}; rank_totals_next(&each);) {
        TotalVector *kinds = &each.totals.by_kind;
        g_qsort_with_data(kinds->items, (int)kinds->count, sizeof *kinds->items, compare_by_time,
                          (void *)timeline);
        for (size_t index = 0; index < kinds->count; index++) {
            const struct total *total = &kinds->items[index];
            if (!timeline_kind_is_mpi(timeline, (uint32_t)total->key) ||
                (!total->sum && !total->count))
                continue;
            table_add(table, value_number(VALUE_ID, each.rank));
            table_add(table, value_text(timeline_kind_name(timeline, (uint32_t)total->key)));
            table_add(table, value_number(VALUE_COUNT, total->count));
            table_add(table, value_number(VALUE_TIME, total->sum));
        }
    }
}

static const struct column columns[] = {
    RANK_COLUMN,
    {"call", VALUE_TEXT, "the MPI function"},
    {"count", VALUE_COUNT, "calls that start in the chosen time"},
    {"time_s", VALUE_TIME, "time inside it, also of a call that started earlier"},
};

const struct analysis calls_analysis = {
    "calls", "Each rank's MPI calls, the most costly first", columns, G_N_ELEMENTS(columns), fill,
};
