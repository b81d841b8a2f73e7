#include "analysis/profile/full_file.h"
#include "analysis/profile/series_sums.h"
#include "analysis/registry.h"

static void fill(struct table *table, const struct timeline *timeline,
                 const struct selection *selection)
{
    CLEANUP(int_map_release) struct int_map sums = {0};
    TotalVector sorted = {0};
    for (guint index = 0; index < selection->rows->len; index++) {
        struct timeline_row row = selection_row(selection, timeline, index);
        bool is_whole = !lacks_marks(&row, selection);
        spans_sum(timeline, selection, &row, SERIES_REGIONS, &sums);
        sums_take_sorted(&sums, &sorted);
        for (size_t at = 0; at < sorted.count; at++) {
            table_add(table, value_number(VALUE_ID, row.rank));
            table_add(table, value_number(VALUE_ID, row.thread));
            table_add(table, value_text(timeline_text(timeline, (uint32_t)sorted.items[at].key)));
            table_add(table, value_if(is_whole, VALUE_COUNT, sorted.items[at].count));
            table_add(table, value_if(is_whole, VALUE_TIME, sorted.items[at].sum));
        }
        if (!is_whole)
            table_add_full_note(table, &row, row.summed.begin_ns);
    }
    g_free(sorted.items);
}

static const struct column columns[] = {
    RANK_COLUMN,
    THREAD_COLUMN,
    {"region", VALUE_TEXT, "the name that the program gave it"},
    {"count", VALUE_COUNT, "how often it begins in the chosen time"},
    {"time_s", VALUE_TIME, "time inside it, with the regions that it holds and without pauses"},
};

const struct analysis regions_analysis = {
    "regions", "The regions that the program named", columns, G_N_ELEMENTS(columns), fill,
};
