#include "analysis/profile/full_file.h"
#include "analysis/profile/series_sums.h"
#include "analysis/profile/sites.h"
#include "analysis/registry.h"

static void fill(struct table *table, const struct timeline *timeline,
                 const struct selection *selection)
{
    CLEANUP(int_map_release) struct int_map frame_by_line = {0};
    CLEANUP(int_map_release) struct int_map spans = {0};
    CLEANUP(int_map_release) struct int_map work = {0};
    TotalVector sorted = {0};
    for (guint index = 0; index < selection->rows->len; index++) {
        struct timeline_row row = selection_row(selection, timeline, index);
        int_map_clear(&work);
        bool is_whole = !lacks_marks(&row, selection);
        teams_sum(timeline, selection, &row, SERIES_TEAMS, &frame_by_line, &spans);
        teams_sum(timeline, selection, &row, SERIES_TEAM_WORK, &frame_by_line, &work);
        sums_take_sorted(&spans, &sorted);
        for (size_t at = 0; at < sorted.count; at++) {
            const struct total *total = &sorted.items[at];
            struct timeline_place place = frame_own_place(timeline, (uint32_t)total->key);
            table_add(table, value_number(VALUE_ID, row.rank));
            table_add(table, value_number(VALUE_ID, row.thread));
            table_add(table, value_text_if_any(timeline_text(timeline, place.function)));
            table_add(table, value_text_if_any(timeline_text(timeline, place.file)));
            table_add(table, value_number(place.line ? VALUE_ID : VALUE_UNKNOWN, place.line));
            table_add(table, value_if(is_whole, VALUE_COUNT, total->count));
            table_add(table, value_if(is_whole, VALUE_TIME, total->sum));
            table_add(table, value_if(is_whole, VALUE_TIME,
                                      int_map_get(&work, (uint64_t)total->key)->second));
        }
        if (!is_whole)
            table_add_full_note(table, &row, row.summed.begin_ns);
    }
    g_free(sorted.items);
}

static const struct column columns[] = {
    RANK_COLUMN,
    THREAD_COLUMN,
    {"function", VALUE_TEXT, "where the parallel region is"},
    {"file", VALUE_TEXT, "its source file"},
    {"line", VALUE_ID, "its line"},
    {"count", VALUE_COUNT, "how often the thread joined it in the chosen time"},
    {"time_s", VALUE_TIME,
     "the thread's time in it, to the end of its last barrier, without pauses"},
    {"work_s", VALUE_TIME, "that time without OpenMP's waits"},
};

const struct analysis openmp_analysis = {
    "openmp", "Each thread's part in each parallel region", columns, G_N_ELEMENTS(columns), fill,
};
