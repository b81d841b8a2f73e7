#include "analysis/profile/scaling.h"
#include "analysis/registry.h"

static void add(struct table *table, const char *metric, struct value value, int depth,
                const char *meaning)
{
    table_add(table, value_text(metric));
    table_add(table, value);
    table_add(table, value_number(VALUE_ID, depth));
    table_add(table, value_text(meaning));
}

static void fill(struct table *table, const struct timeline *timeline,
                 const struct selection *selection)
{
    static const int depths[FACTORS] = {0, 1, 1, 2, 2, 0, 1, 1, 2, 2, 0, 1, 1};
    struct scaled_run run = {0};
    if (!scaled_run_measure(&run, timeline, selection, &table->failure))
        return;
    table->text_decimals = QUOTIENT_DECIMALS;
    const struct useful_time *useful = &run.pop.useful;
    enum factor end = useful->thread_count > useful->rank_count ? FACTORS : FIRST_HYBRID_FACTOR;
    for (enum factor factor = 0; factor < end; factor++)
        add(table, factor_columns[factor].name, run.pop.factors[factor], depths[factor],
            factor_columns[factor].help);

    bool is_known = useful->thread_count > 0;
    add(table, "threads", value_if(is_known, VALUE_COUNT, useful->thread_count), 0,
        "those that count");
    add(table, "measured_s", value_if(is_known, VALUE_TIME, useful->measured_ns), 0,
        "the time that the efficiencies cover");
    add(table, "ideal_s", run.pop.ideal_time, 0, "that time on an ideal network");
    add(table, "useful_s", scaled_run_useful_time(&run), 0,
        "of all threads, outside MPI and OpenMP's waits");
    add(table, "most_useful_s", value_if(is_known, VALUE_TIME, useful->most_ns), 0,
        "that of the busiest thread");
    add(table, "ipc", scaled_run_ipc(&run), 0, "instructions per cycle in useful time");
    add(table, "frequency_ghz", scaled_run_ghz(&run), 0, "cycles for each useful nanosecond");
}

static const struct column columns[] = {
    {"metric", VALUE_TEXT,
     "a factor is the product of those under it; the first, of MPI's and OpenMP's too"},
    {"value", VALUE_MIXED, "seconds where the name ends in _s; empty when unknown"},
    {"depth", VALUE_ID, "its level in the tree", COLUMN_DEPTH},
    {"meaning", VALUE_TEXT, "what it measures", COLUMN_NOTE},
};

const struct analysis efficiency_analysis = {
    "efficiency", "The POP efficiencies as a tree, for MPI and for MPI with OpenMP",
    columns,      G_N_ELEMENTS(columns),
    fill,
};
