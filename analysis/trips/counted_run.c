#include "analysis/trips/counted_run.h"

#include "analysis/profile/efficiency.h"
#include "analysis/profile/full_file.h"
#include "merger/progress.h"

static void sum_ranks(struct loop_counts *counts, const struct timeline *timeline,
                      const struct selection *selection)
{
    struct trip_sums sums = {0};
    for (guint index = 0, last = G_MAXUINT; index < selection->rows->len; index++) {
        uint32_t rank = selection_row(selection, timeline, index).rank;
        if (rank != last && rank < counts->by_rank.count)
            trip_sums_add(&sums, &counts->by_rank.items[rank]);
        last = rank;
    }
    counts->by_rank.count = 0;
    *VECTOR_ADD(counts->by_rank) = sums;
}

static bool is_wholly_sampled(const struct timeline *timeline, const struct selection *selection)
{
    bool is_whole =
        timeline->header.source.is_complete && !useful_time_of(timeline, selection).paused_ns;
    for (guint index = 0; is_whole && index < selection->rows->len; index++) {
        struct timeline_row row = selection_row(selection, timeline, index);
        is_whole = !lacks_samples(&row, selection);
    }
    return is_whole;
}

bool counted_run_open(struct counted_run *run, const struct timeline *timeline,
                      const struct selection *selection, GError **error)
{
    CLEANUP(selection_release) struct selection whole = {0};
    if (!counts_file_exists(timeline))
        return true;
    if (!selection_parse(&whole, &(struct selection_text){0}, timeline, error))
        return false;
    struct selection used = *selection;
    used.from_ns = whole.from_ns;
    used.to_ns = whole.to_ns;
    if (used.from_ns != selection->from_ns || used.to_ns != selection->to_ns)
        observer_note(selection_observer(selection),
                      "warning: trips have no times, so this table covers the whole run");
    if (timeline->rank_count > MOST_COUNTED_RANKS && used.rank_count != whole.rank_count) {
        observer_note(
            selection_observer(selection),
            "warning: the trips of so many ranks are summed, so this table covers them all");
        used.rows = whole.rows;
        used.rank_count = whole.rank_count;
    }
    if (!loop_profile_make(&run->profile, timeline, &used, false, error) ||
        !counts_file_read(&run->loops, &run->profile, error))
        return false;
    for (size_t index = 0; index < run->loops.count; index++)
        sum_ranks(&run->loops.items[index], timeline, &used);
    run->is_comparable = is_wholly_sampled(timeline, &used);
    return true;
}

void counted_run_release(struct counted_run *run)
{
    loop_profile_release(&run->profile);
    loop_counts_release(&run->loops);
}
