#include "analysis/machine/facts.h"
#include "analysis/profile/samples.h"
#include "analysis/profile/series_sums.h"
#include "analysis/registry.h"

static void add_call_times(struct table *table, const struct timeline *timeline,
                           const struct totals *totals)
{
    int64_t mpi_ns = 0, openmp_ns = 0, idle_ns = 0;
    for (uint32_t kind = KIND_FIRST_CALL; kind < totals->by_kind.count; kind++) {
        int64_t time_ns = totals->by_kind.items[kind].sum;
        if (timeline_kind_is_mpi(timeline, kind))
            mpi_ns += time_ns;
        else if (g_str_equal(timeline_kind_name(timeline, kind), OPENMP_IDLE_NAME))
            idle_ns += time_ns;
        else if (timeline->kinds[kind].call_class == CLASS_OPENMP)
            openmp_ns += time_ns;
    }
    table_add(table, value_number(VALUE_TIME, mpi_ns));
    table_add(table, value_number(VALUE_TIME, openmp_ns));
    table_add(table, value_number(VALUE_TIME, idle_ns));
}

static void fill(struct table *table, const struct timeline *timeline,
                 const struct selection *selection)
{
    CLEANUP(totals_release) struct totals totals = {0};
    for (guint index = 0; index < selection->rows->len; index++) {
        struct timeline_row row = selection_row(selection, timeline, index);
        struct facts facts = facts_of_rank(timeline, row.rank);
        enum value_type sampled =
            row_has_samples(timeline, selection, &row) ? VALUE_TIME : VALUE_UNKNOWN;
        table_add(table, value_number(VALUE_ID, row.rank));
        table_add(table, value_number(VALUE_ID, row.thread));
        table_add(table, value_text_if_any(facts_find(facts, (int)row.thread, "cpus")));
        for (enum series_type type = SERIES_ON_CPU; type <= SERIES_OFF_CPU; type++)
            table_add(table, value_number(sampled, series_total(series_of_row(timeline, selection,
                                                                              &row, type, 0))));
        totals_clear(&totals);
        totals_add_range(&totals, timeline, &row, selection->from_ns, selection->to_ns,
                         TOTALS_CALLS);
        add_call_times(table, timeline, &totals);
    }
}

static const struct column columns[] = {
    RANK_COLUMN,
    THREAD_COLUMN,
    {"cpus", VALUE_TEXT, "the CPUs that it was last allowed to run on", COLUMN_FACT},
    {"cpu_s", VALUE_TIME, "its CPU time, from samples"},
    {"off_cpu_s", VALUE_TIME, "its time asleep or waiting for input or output, from samples"},
    {"mpi_s", VALUE_TIME, "its time in MPI calls"},
    {"openmp_wait_s", VALUE_TIME, "its time in OpenMP's barriers, locks and waits for tasks"},
    {"openmp_idle_s", VALUE_TIME, "a worker's time between parallel regions"},
};

const struct analysis threads_analysis = {
    "threads", "Where each thread ran, and where its time went", columns, G_N_ELEMENTS(columns),
    fill,
};
