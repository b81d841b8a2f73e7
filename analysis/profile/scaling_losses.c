/* The functions and calls whose time does not fall as the threads grow. */
#include "analysis/profile/scaling.h"
#include "analysis/registry.h"
#include "analysis/table/reshape.h"
#include "formats/error.h"

#include <math.h>

enum {
    COST_KIND,
    COST_NAME,
    COST_TIME,
};

enum {
    LOST_COLUMN = 7,
};

static const struct column cost_columns[] = {
    {"kind", VALUE_TEXT}, {"name", VALUE_TEXT}, {"time_s", VALUE_TIME}};

static const struct column columns[] = {
    {"run", VALUE_TEXT, "as it was named, the largest first; the smallest is the reference"},
    {"ranks", VALUE_COUNT, "the chosen ranks that have useful time"},
    {"threads", VALUE_COUNT, "their threads that count"},
    {"kind", VALUE_TEXT, "call, which is exact; or function, without its callees and from samples"},
    {"name", VALUE_TEXT, "the MPI call or the function; `[computing]` if a run has no samples"},
    {"time_s", VALUE_TIME, "a thread's mean time in it"},
    {"ideal_s", VALUE_TIME, "what that would be if it scaled perfectly from the reference"},
    [LOST_COLUMN] = {"lost_s", VALUE_TIME, "the difference; below 0 if it does better than that"},
    {"lost_share", VALUE_RATIO, "that, of the run's measured time"},
    {"scalability", VALUE_RATIO, "the ideal time over the real one"},
};

static void add_cost(struct table *costs, const char *kind, const char *name, int64_t time_ns)
{
    TABLE_ADD_ROW(costs, value_text(kind), table_keep_text(costs, name),
                  value_number(VALUE_TIME, time_ns));
}

bool scaled_run_measure_costs(struct scaled_run *run, const struct timeline *timeline,
                              const struct selection *selection, GError **error)
{
    CLEANUP(table_release) struct table calls = {0};
    CLEANUP(table_release) struct table functions = {0};
    if (!analysis_run(analysis_find("call_profile", NULL), timeline, selection, &calls, error) ||
        !analysis_run(analysis_find("functions", NULL), timeline, selection, &functions, error))
        return false;
    g_autoptr(GHashTable) mpi_kinds = g_hash_table_new(g_str_hash, g_str_equal);
    for (uint32_t kind = KIND_FIRST_CALL; kind < timeline->kind_count; kind++) {
        if (timeline_kind_is_mpi(timeline, kind))
            g_hash_table_insert(mpi_kinds, (char *)timeline_kind_name(timeline, kind),
                                (void *)&timeline->kinds[kind]);
    }
    scaled_run_release(run);
    run->costs = TABLE_OF(cost_columns);
    for (size_t row = 0; row < table_row_count(&calls); row++) {
        const char *name = text_or(table_cell(&calls, row, "call"), "");
        const struct timeline_kind *kind = g_hash_table_lookup(mpi_kinds, name);
        /* These two lie outside the measured time. */
        if (kind && kind->call_class != CLASS_STARTUP && kind->call_class != CLASS_SHUTDOWN)
            add_cost(&run->costs, "call", name, table_cell(&calls, row, "time_s").number);
    }
    for (size_t row = 0; row < table_row_count(&functions); row++) {
        const char *name = text_or(table_cell(&functions, row, "function"), "");
        int64_t time_ns = table_cell(&functions, row, "self_s").number +
                          table_cell(&functions, row, "self_off_cpu_s").number;
        if (time_ns && !g_hash_table_contains(mpi_kinds, name))
            add_cost(&run->costs, "function", name, time_ns);
    }
    return true;
}

void scaled_run_release(struct scaled_run *run)
{
    table_release(&run->costs);
}

static bool is_function(const struct value *cost)
{
    return g_str_equal(cost[COST_KIND].text, "function");
}

static bool has_functions(const struct scaled_run *run)
{
    size_t count = table_row_count(&run->costs);
    return count && is_function(table_row(&run->costs, count - 1));
}

struct sum {
    const char *kind;
    const char *name;
    double time_ns[2]; /* of the reference, and of the run */
};

static void add_loss(struct table *table, const struct scaled_run *run, double growth,
                     const struct sum *sum)
{
    const struct useful_time *useful = &run->pop.useful;
    int64_t ideal_ns = llround(growth * sum->time_ns[0] / useful->thread_count),
            time_ns = llround(sum->time_ns[1] / useful->thread_count);
    g_autofree char *name = printable_text(run->name, -1);
    TABLE_ADD_ROW(table, table_keep_text(table, name),
                  value_number(VALUE_COUNT, useful->rank_count),
                  value_number(VALUE_COUNT, useful->thread_count), value_text(sum->kind),
                  table_keep_text(table, sum->name), value_number(VALUE_TIME, time_ns),
                  value_number(VALUE_TIME, ideal_ns), value_number(VALUE_TIME, time_ns - ideal_ns),
                  value_ratio((double)(time_ns - ideal_ns), (double)useful->measured_ns),
                  value_ratio((double)ideal_ns, (double)time_ns));
}

static int compare_losses(const void *left, const void *right, G_GNUC_UNUSED void *data)
{
    return order_of(((const struct value *)right)[LOST_COLUMN].number,
                    ((const struct value *)left)[LOST_COLUMN].number);
}

static void add_losses(struct table *table, const struct scaled_run *run,
                       const struct scaled_run *reference, double growth)
{
    bool is_sampled = has_functions(run) && has_functions(reference);
    g_autoptr(GPtrArray) sums = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);
    for (int side = 0; side < 2; side++) {
        const struct table *costs = side ? &run->costs : &reference->costs;
        for (size_t row = 0; row < table_row_count(costs); row++) {
            const struct value *cost = table_row(costs, row);
            if (is_function(cost) && !is_sampled)
                continue;
            struct sum *sum = g_hash_table_lookup(by_name, cost[COST_NAME].text);
            if (!sum) {
                g_ptr_array_add(sums, sum = g_new(struct sum, 1));
                *sum = (struct sum){cost[COST_KIND].text, cost[COST_NAME].text};
                g_hash_table_insert(by_name, (char *)sum->name, sum);
            }
            sum->time_ns[side] += (double)cost[COST_TIME].number;
        }
    }
    CLEANUP(table_release) struct table losses = TABLE_OF(columns);
    for (guint index = 0; index < sums->len; index++)
        add_loss(&losses, run, growth, sums->pdata[index]);
    if (!is_sampled)
        add_loss(&losses, run, growth,
                 &(struct sum){"function",
                               "[computing]",
                               {real_of(scaled_run_useful_time(reference)),
                                real_of(scaled_run_useful_time(run))}});
    table_sort_rows(&losses, compare_losses, NULL);
    for (size_t row = 0; row < table_row_count(&losses); row++)
        table_add_copy(table, table_row(&losses, row));
}

void scaling_fill_losses(struct table *table, struct scaled_run *runs, size_t run_count,
                         enum scaling_type type)
{
    table->columns = columns;
    table->column_count = G_N_ELEMENTS(columns);
    type = scaling_settle(runs, run_count, type);
    for (const struct scaled_run *run = runs + run_count - 1; run > runs; run--) {
        if (run->pop.useful.thread_count)
            add_losses(table, run, runs, scaling_growth(run, runs, type));
    }
}

/* One run is its own reference, and so loses nothing. */
static void fill(G_GNUC_UNUSED struct table *table, G_GNUC_UNUSED const struct timeline *timeline,
                 G_GNUC_UNUSED const struct selection *selection)
{
}

const struct analysis scaling_losses_analysis = {
    "scaling_losses",
    "The functions and calls that stop scaling: trace-stats A B C -t scaling_losses",
    columns,
    G_N_ELEMENTS(columns),
    fill,
};
