#include "analysis/profile/scaling.h"

#include "analysis/registry.h"
#include "formats/error.h"

#include <math.h>

/* Scaling is weak if the work grows by more than this share of the threads' growth. */
#define WEAK_GROWTH 0.9

static const char *const type_names[] = {"auto", "strong", "weak"};

static const struct column columns[] = {
    {"run", VALUE_TEXT, "as it was named; the first has the fewest threads, and is the reference",
     COLUMN_FACT},
    {"ranks", VALUE_COUNT, "the chosen ranks that have useful time"},
    {"threads", VALUE_COUNT, "their threads that count"},
    {"scaling", VALUE_TEXT, "strong: the same problem; weak: one that grows with the threads",
     COLUMN_FACT},
    {"measured_s", VALUE_TIME, "the time that the efficiencies cover"},
    {"speedup", VALUE_REAL, "the reference's time over this; if weak, times the threads' growth"},
    {"global_efficiency", VALUE_RATIO, "parallel efficiency times computation scalability"},
    FACTOR_COLUMNS,
    {"computation_scalability", VALUE_RATIO,
     "the reference's useful time over this; if weak, for each thread"},
    {"instruction_scalability", VALUE_RATIO, "the same for useful instructions"},
    {"ipc_scalability", VALUE_RATIO, "instructions per cycle over the reference's"},
    {"frequency_scalability", VALUE_RATIO, "the frequency over the reference's"},
    {"useful_s", VALUE_TIME, "the useful time of all threads"},
    {"ipc", VALUE_REAL, "instructions per cycle in it"},
    {"frequency_ghz", VALUE_REAL, "cycles for each nanosecond of it"},
};

bool scaling_type_parse(const char *text, enum scaling_type *type, GError **error)
{
    for (*type = 0; *type < G_N_ELEMENTS(type_names); ++*type) {
        if (!text || g_ascii_strcasecmp(text, type_names[*type]) == 0)
            return true;
    }
    return fail(error, "--scaling: '%s' is none of strong, weak and auto", text);
}

bool scaled_run_measure(struct scaled_run *run, const struct timeline *timeline,
                        const struct selection *selection, GError **error)
{
    run->counts = useful_counts_of(timeline, selection);
    return efficiencies_of(&run->pop, timeline, selection, error);
}

static double useful_ns(const struct scaled_run *run)
{
    return run->pop.useful.mean_ns * run->pop.useful.thread_count;
}

/* Here 0 stands for unknown, on either side. */
static struct value divide(enum value_type type, double dividend, double divisor)
{
    bool is_known = dividend > 0 && divisor > 0;
    return (struct value){is_known ? type : VALUE_UNKNOWN,
                          .real = is_known ? dividend / divisor : 0};
}

struct value scaled_run_useful_time(const struct scaled_run *run)
{
    return value_if(run->pop.useful.thread_count, VALUE_TIME, llround(useful_ns(run)));
}

struct value scaled_run_ipc(const struct scaled_run *run)
{
    return divide(VALUE_REAL, run->counts.instructions, run->counts.cycles);
}

struct value scaled_run_ghz(const struct scaled_run *run)
{
    return divide(VALUE_REAL, run->counts.cycles, useful_ns(run));
}

static double thread_growth(const struct scaled_run *run, const struct scaled_run *reference)
{
    return divide(VALUE_REAL, run->pop.useful.thread_count, reference->pop.useful.thread_count)
        .real;
}

/* Without instructions, useful time stands for the work. */
static enum scaling_type find_type(const struct scaled_run *runs, size_t run_count)
{
    double sum = 0, count = 0;
    for (const struct scaled_run *run = runs + 1; run < runs + run_count; run++) {
        struct value work = divide(VALUE_REAL, run->counts.instructions, runs->counts.instructions);
        work = work.type ? work : divide(VALUE_REAL, useful_ns(run), useful_ns(runs));
        if (work.type && thread_growth(run, runs) > 1) {
            sum += work.real / thread_growth(run, runs);
            count++;
        }
    }
    return sum > WEAK_GROWTH * count ? SCALING_WEAK : SCALING_STRONG;
}

/* A run without useful time is no reference. */
static int compare_runs(const void *left, const void *right, G_GNUC_UNUSED void *data)
{
    uint32_t one = ((const struct scaled_run *)left)->pop.useful.thread_count;
    uint32_t other = ((const struct scaled_run *)right)->pop.useful.thread_count;
    return order_of(one ? one : UINT32_MAX, other ? other : UINT32_MAX);
}

enum scaling_type scaling_settle(struct scaled_run *runs, size_t run_count, enum scaling_type type)
{
    g_qsort_with_data(runs, (int)run_count, sizeof *runs, compare_runs, NULL);
    return type || run_count == 1 ? type : find_type(runs, run_count);
}

double scaling_growth(const struct scaled_run *run, const struct scaled_run *reference,
                      enum scaling_type type)
{
    return type == SCALING_WEAK ? thread_growth(run, reference) : 1;
}

static void add_run(struct table *table, const struct scaled_run *run,
                    const struct scaled_run *reference, enum scaling_type type)
{
    const struct useful_time *useful = &run->pop.useful;
    double growth = scaling_growth(run, reference, type);
    struct value computation = divide(VALUE_RATIO, growth * useful_ns(reference), useful_ns(run));
    g_autofree char *name = printable_text(run->name ? run->name : "", -1);
    table_add(table, table_keep_text_if_any(table, name));
    table_add(table, value_if(useful->rank_count, VALUE_COUNT, useful->rank_count));
    table_add(table, value_if(useful->thread_count, VALUE_COUNT, useful->thread_count));
    table_add(table, value_text_if_any(type ? type_names[type] : ""));
    table_add(table, value_if(useful->measured_ns, VALUE_TIME, useful->measured_ns));
    table_add(table, divide(VALUE_REAL, growth * (double)reference->pop.useful.measured_ns,
                            (double)useful->measured_ns));
    table_add(table,
              divide(VALUE_RATIO, computation.real * useful->mean_ns, (double)useful->measured_ns));
    for (enum factor factor = 0; factor < FACTORS; factor++)
        table_add(table, run->pop.factors[factor]);
    table_add(table, computation);
    table_add(table, divide(VALUE_RATIO, growth * reference->counts.instructions,
                            run->counts.instructions));
    table_add(table, divide(VALUE_RATIO, scaled_run_ipc(run).real, scaled_run_ipc(reference).real));
    table_add(table, divide(VALUE_RATIO, scaled_run_ghz(run).real, scaled_run_ghz(reference).real));
    table_add(table, scaled_run_useful_time(run));
    table_add(table, scaled_run_ipc(run));
    table_add(table, scaled_run_ghz(run));
}

void scaling_fill(struct table *table, struct scaled_run *runs, size_t run_count,
                  enum scaling_type type)
{
    table->text_decimals = QUOTIENT_DECIMALS;
    table->columns = columns;
    table->column_count = G_N_ELEMENTS(columns);
    type = scaling_settle(runs, run_count, type);
    for (size_t index = 0; index < run_count; index++)
        add_run(table, &runs[index], runs, type);
}

static void fill(struct table *table, const struct timeline *timeline,
                 const struct selection *selection)
{
    struct scaled_run run = {0};
    if (scaled_run_measure(&run, timeline, selection, &table->failure))
        scaling_fill(table, &run, 1, SCALING_AS_FOUND);
}

const struct analysis scaling_analysis = {
    "scaling", "How the efficiencies change over several runs: trace-stats A B C",
    columns,   G_N_ELEMENTS(columns),
    fill,
};
