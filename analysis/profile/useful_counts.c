#include "analysis/profile/efficiency.h"
#include "analysis/profile/full_file.h"
#include "analysis/profile/row_counters.h"
#include "analysis/profile/series_sums.h"
#include "formats/foreign_layout.h"
#include "merger/workers.h"

#include <math.h>

struct counting {
    const struct timeline *timeline;
    const struct selection *selection;
    double (*counts)[COUNTS_CYCLES + 1]; /* by row and meaning; NaN if it is lacking */
};

static bool has_work(const struct counting *all, const struct timeline_row *row)
{
    if (all->timeline->header.origin == ORIGIN_PARAVER)
        return series_total(series_of_row(all->timeline, all->selection, row, SERIES_USEFUL, 0));
    return MAX(row->work_begin_ns, all->selection->from_ns) <
           MIN(row->work_end_ns, all->selection->to_ns);
}

static void count_rows(struct tasks *tasks, void *data)
{
    const struct counting *all = data;
    CLEANUP(cpu_uses_release) struct cpu_uses uses = {{all->timeline}};
    for (size_t index; tasks_next(tasks, &index);) {
        struct timeline_row row = selection_row(all->selection, all->timeline, (guint)index);
        double *counts = all->counts[index];
        if (!has_work(all, &row))
            continue;
        counts[COUNTS_INSTRUCTIONS] = counts[COUNTS_CYCLES] = NAN;
        if (lacks_marks(&row, all->selection) || lacks_samples(&row, all->selection))
            continue;
        for (struct row_counter counter = {all->timeline, &row}; row_counter_next(&counter);) {
            enum counter_meaning meaning =
                counter_meaning_of(timeline_text(all->timeline, counter.name));
            if (meaning != COUNTS_OTHER)
                counts[meaning] = (double)row_counter_useful(&counter, all->selection, &uses);
        }
    }
}

struct useful_counts useful_counts_of(const struct timeline *timeline,
                                      const struct selection *selection)
{
    struct counting all = {timeline, selection,
                           g_malloc0_n(selection->rows->len, sizeof *all.counts)};
    workers_run(selection->rows->len, count_rows, &all);
    struct useful_counts sums = {0};
    for (guint index = 0; index < selection->rows->len; index++) {
        sums.instructions += all.counts[index][COUNTS_INSTRUCTIONS];
        sums.cycles += all.counts[index][COUNTS_CYCLES];
    }
    g_free(all.counts);
    return (struct useful_counts){fmax(sums.instructions, 0), fmax(sums.cycles, 0)};
}
