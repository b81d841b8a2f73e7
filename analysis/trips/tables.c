/* The counted loops, as tables. */
#include "analysis/registry.h"
#include "analysis/table/reshape.h"
#include "analysis/trips/counted_run.h"
#include "analysis/trips/peaks.h"

#include <math.h>

enum {
    /* Four samples at the usual interval. Less gives no rate worth showing. */
    LEAST_RATED_NS = 20000000,
    /* With fewer trips an entry, starting and leaving a loop take much of its time. */
    LEAST_STEADY_TRIPS = 32,
    /* The estimate is seldom off by as much. */
    WAITING_FACTOR = 2,
    MOST_COLUMNS = 22,
};

struct counted_row {
    const struct value *loop; /* its row among the loops */
    const struct loop_counts *counts;
    const struct trip_sums *sums;
    int64_t self_ns;
    double rated_ns; /* the same, or 0 if no rate may be made of it */
    const struct peaks *peaks;
};

/* Every table has the loop's source before its own values, and its address after them. */
static void add_row(struct table *table, const struct counted_row *row, const struct value *own)
{
    struct value all[MOST_COLUMNS];
    size_t first = LOOP_LAST_LINE + 1, end = table->column_count - (LOOP_COLUMNS - LOOP_MODULE);
    for (size_t at = 0; at < table->column_count; at++)
        all[at] = at < first ? row->loop[at]
                  : at < end ? own[at - first]
                             : row->loop[LOOP_MODULE + at - end];
    table_add_copy(table, all);
}

static void fill_with(struct table *table, const struct timeline *timeline,
                      const struct selection *selection, const struct peaks *peaks,
                      void (*add)(struct table *table, const struct counted_row *row))
{
    CLEANUP(counted_run_release) struct counted_run run = {0};
    table->text_decimals = 2;
    if (!counted_run_open(&run, timeline, selection, &table->failure))
        return;
    for (size_t index = 0; index < run.loops.count; index++) {
        const struct loop_counts *counts = &run.loops.items[index];
        int64_t self_ns = run.profile.times[counts->loop].self_ns;
        bool is_rated = run.is_comparable && counts->coverage < COUNTED_PARTLY &&
                        self_ns >= LEAST_RATED_NS && counts->by_rank.items->trips > 0;
        add(table, &(struct counted_row){run.profile.hot.loops.items[counts->loop].row, counts,
                                         counts->by_rank.items, self_ns,
                                         is_rated ? (double)self_ns : 0, peaks});
    }
}

static void add_trips(struct table *table, const struct counted_row *row)
{
    const struct trip_sums *sums = row->sums;
    bool is_counted = row->counts->coverage != COUNTED_NOT,
         has_spread = sums->entries && !row->counts->is_tangled;
    add_row(table, row,
            (struct value[]){
                value_number(VALUE_TIME, row->self_ns),
                value_if(is_counted, VALUE_COUNT, sums->entries),
                value_if(is_counted, VALUE_COUNT, sums->trips),
                value_if(has_spread, VALUE_COUNT, sums->least),
                value_quotient((double)sums->trips, (double)sums->entries),
                value_if(has_spread, VALUE_COUNT, sums->most),
                row->loop[LOOP_ELEMENTS],
                row->loop[LOOP_VERSION],
                value_text(coverage_names[row->counts->coverage]),
                value_text_if_any(row->counts->note ? row->counts->note : ""),
            });
}

static void add_bins(struct table *table, const struct counted_row *row)
{
    for (int bin = 0; bin < TRIP_BINS && !row->counts->is_tangled; bin++) {
        int64_t count = row->sums->bins[bin], end = INT64_C(1) << bin;
        if (count)
            add_row(table, row,
                    (struct value[]){
                        value_number(VALUE_ID, end / 2),
                        value_number(VALUE_ID, bin < TRIP_BINS - 1 ? end - 1 : row->sums->most),
                        value_number(VALUE_COUNT, count),
                        value_ratio((double)count, (double)row->sums->entries),
                    });
    }
}

static double total_of(const struct counted_row *row, enum pass_amount amount)
{
    return (double)row->sums->amounts[amount];
}

static double flops_of(const struct counted_row *row)
{
    return total_of(row, PASS_SCALAR_FLOPS) + total_of(row, PASS_VECTOR_FLOPS);
}

static struct value count_of(const struct counted_row *row, enum pass_amount amount)
{
    return value_number(amount == PASS_BYTES ? VALUE_BYTES : VALUE_COUNT,
                        row->sums->amounts[amount]);
}

static struct value operations_of(const struct counted_row *row)
{
    return value_text(row->counts->has_exact_amounts ? "exact" : "estimated");
}

/* Other things than memory slow a loop that branches, or that is soon over. */
static struct value memory_verdict(const struct counted_row *row, struct value measured)
{
    const struct value *loop = row->loop;
    if (!measured.type || !g_str_equal(text_or(loop[LOOP_ESTIMATE], ""), "whole"))
        return (struct value){0};
    if (measured.real < WAITING_FACTOR * real_of(loop[LOOP_CYCLES]) ||
        !(text_or(loop[LOOP_STRIDES], NULL) || real_of(loop[LOOP_INDIRECT]) > 0))
        return value_text("no");
    return value_text(real_of(loop[LOOP_PATHS]) > 1 ||
                              row->sums->trips / LEAST_STEADY_TRIPS < row->sums->entries
                          ? "maybe"
                          : "yes");
}

static void add_rates(struct table *table, const struct counted_row *row)
{
    double cycles = row->rated_ns * row->counts->cycles_per_ns;
    struct value measured = value_quotient(cycles, cycles > 0 ? (double)row->sums->trips : 0);
    if (row->counts->coverage == COUNTED_NOT)
        return;
    add_row(table, row,
            (struct value[]){
                value_number(VALUE_TIME, row->self_ns),
                measured,
                row->loop[LOOP_CYCLES],
                memory_verdict(row, measured),
                count_of(row, PASS_SCALAR_FLOPS),
                count_of(row, PASS_VECTOR_FLOPS),
                value_quotient(flops_of(row), row->rated_ns),
                value_quotient(total_of(row, PASS_BYTES), row->rated_ns),
                operations_of(row),
                value_quotient(total_of(row, PASS_SCALAR_FLOPS), row->rated_ns),
                value_quotient(total_of(row, PASS_VECTOR_FLOPS), row->rated_ns),
                count_of(row, PASS_SCALAR_INSTRUCTIONS),
                count_of(row, PASS_VECTOR_INSTRUCTIONS),
                count_of(row, PASS_BYTES),
                row->loop[LOOP_ESTIMATE],
                value_text(coverage_names[row->counts->coverage]),
            });
}

static void add_roof(struct table *table, const struct counted_row *row)
{
    double flops = flops_of(row), bytes = total_of(row, PASS_BYTES);
    if (!(row->rated_ns > 0 && flops > 0))
        return;
    double gflops = flops / row->rated_ns;
    struct roof roof = peaks_roof(row->peaks, 2 * total_of(row, PASS_SINGLE_FLOPS) > flops,
                                  bytes > 0 ? flops / bytes : INFINITY, gflops);
    add_row(table, row,
            (struct value[]){
                value_number(VALUE_TIME, row->self_ns),
                value_quotient(flops, bytes),
                value_real(gflops),
                roof.gflops > 0 ? value_text(peak_names[roof.peak]) : (struct value){0},
                value_quotient(roof.gflops, roof.gflops > 0),
                value_ratio(gflops, roof.gflops),
                operations_of(row),
            });
}

static void fill_trips(struct table *table, const struct timeline *timeline,
                       const struct selection *selection)
{
    fill_with(table, timeline, selection, NULL, add_trips);
}

static void fill_histogram(struct table *table, const struct timeline *timeline,
                           const struct selection *selection)
{
    fill_with(table, timeline, selection, NULL, add_bins);
}

static void fill_rates(struct table *table, const struct timeline *timeline,
                       const struct selection *selection)
{
    fill_with(table, timeline, selection, NULL, add_rates);
}

static void fill_roofline(struct table *table, const struct timeline *timeline,
                          const struct selection *selection)
{
    struct peaks peaks = {0};
    if (peaks_read(&peaks, timeline, &table->failure))
        fill_with(table, timeline, selection, &peaks, add_roof);
}

/* clang-format off */
#define SOURCE_COLUMNS                                                                             \
    {"function", VALUE_TEXT, "in which the loop is written, also an inlined one"},                 \
    {"file", VALUE_TEXT, "its source file; empty for code that was built without -g"},             \
    {"first_line", VALUE_ID, "of the source loop"},                                                \
    {"last_line", VALUE_ID, "the last that has code in this machine loop", COLUMN_USUAL, true}
#define ADDRESS_COLUMNS                                                                            \
    {"module", VALUE_TEXT, "the program or library", COLUMN_NOTE, true},                           \
    {"loop", VALUE_TEXT, "its address, as in the table loops", COLUMN_NOTE}
#define SELF_COLUMN {"self_s", VALUE_TIME, "CPU time in its own instructions, in the profile run"}
#define GFLOPS_COLUMN {"gflops", VALUE_REAL, "10^9 flops in a second of one core", COLUMN_MERIT}
#define OPERATIONS_COLUMN {"operations", VALUE_TEXT, "exact; or estimated, as if each branch went either way as often", COLUMN_FACT}
#define COUNTED_COLUMN(is_detail) {"counted", VALUE_TEXT, "exact; totals, without their spread; partial; or no", COLUMN_FACT, is_detail}

static const struct column trip_columns[] = {
    SOURCE_COLUMNS,
    SELF_COLUMN,
    {"entries", VALUE_COUNT, "how often the loop was begun", COLUMN_FACT},
    {"trips", VALUE_COUNT, "the passes of this machine loop, in all entries", COLUMN_FACT},
    {"least_trips", VALUE_COUNT, "in one entry", COLUMN_FACT},
    {"mean_trips", VALUE_REAL, "in one entry", COLUMN_FACT},
    {"most_trips", VALUE_COUNT, "in one entry", COLUMN_FACT},
    {"elements", VALUE_REAL, "by how many a trip moves on through its arrays", COLUMN_FACT},
    {"version", VALUE_TEXT, "only; or main, peeled, remainder or alternative, among those of one source loop"},
    COUNTED_COLUMN(false),
    {"note", VALUE_TEXT, "why that is not exact", COLUMN_NOTE},
    ADDRESS_COLUMNS,
};

static const struct column histogram_columns[] = {
    SOURCE_COLUMNS,
    {"from_trips", VALUE_ID, "the least of the bin"},
    {"to_trips", VALUE_ID, "the most"},
    {"entries", VALUE_COUNT, "that had so many trips", COLUMN_FACT},
    {"share", VALUE_RATIO, "of the loop's entries", COLUMN_FACT},
    ADDRESS_COLUMNS,
};

static const struct column rate_columns[] = {
    SOURCE_COLUMNS,
    SELF_COLUMN,
    {"measured_cycles", VALUE_REAL, "its own time for one trip", COLUMN_COST},
    {"cycles_per_iteration", VALUE_REAL, "the estimate of that, with data in the first cache", COLUMN_COST},
    {"waits_for_memory", VALUE_TEXT, "yes, if it takes twice the estimate; maybe, if it also branches or is short; or no", COLUMN_FACT},
    {"scalar_flops", VALUE_COUNT, "floating-point operations in its own scalar instructions", COLUMN_FACT},
    {"vector_flops", VALUE_COUNT, "those in vector instructions; each lane counts", COLUMN_FACT},
    GFLOPS_COLUMN,
    {"gbytes_per_s", VALUE_REAL, "10^9 bytes loaded and stored in a second of one core", COLUMN_FACT},
    OPERATIONS_COLUMN,
    {"scalar_gflops", VALUE_REAL, "the scalar part of gflops", COLUMN_FACT, true},
    {"vector_gflops", VALUE_REAL, "the rest", COLUMN_FACT, true},
    {"scalar_instructions", VALUE_COUNT, "that did the scalar flops", COLUMN_FACT, true},
    {"vector_instructions", VALUE_COUNT, "that did the others", COLUMN_FACT, true},
    {"bytes", VALUE_BYTES, "that its own instructions loaded and stored", COLUMN_FACT, true},
    {"estimate", VALUE_TEXT, "whole; or at_least, and then the two figures of cycles cannot be compared", COLUMN_FACT, true},
    COUNTED_COLUMN(true),
    ADDRESS_COLUMNS,
};

static const struct column roof_columns[] = {
    SOURCE_COLUMNS,
    SELF_COLUMN,
    {"intensity", VALUE_REAL, "flops for each byte loaded or stored; empty if there are none", COLUMN_FACT},
    GFLOPS_COLUMN,
    {"roof", VALUE_TEXT, "the nearest of the peaks above it", COLUMN_FACT},
    {"roof_gflops", VALUE_REAL, "what that allows at its intensity", COLUMN_FACT},
    {"roof_share", VALUE_RATIO, "how much of that it reaches", COLUMN_FACT},
    OPERATIONS_COLUMN,
    ADDRESS_COLUMNS,
};
/* clang-format on */

_Static_assert(G_N_ELEMENTS(rate_columns) == MOST_COLUMNS, "it is the widest");

const struct analysis loop_trips_analysis = {
    "loop_trips", "How often the hottest loops went round, from a counting run",
    trip_columns, G_N_ELEMENTS(trip_columns),
    fill_trips,
};
const struct analysis loop_trip_histogram_analysis = {
    "loop_trip_histogram", "Their entries by the number of trips",
    histogram_columns,     G_N_ELEMENTS(histogram_columns),
    fill_histogram,
};
const struct analysis loop_rates_analysis = {
    "loop_rates", "Their measured cycles beside the estimate, and their operations",
    rate_columns, G_N_ELEMENTS(rate_columns),
    fill_rates,
};
const struct analysis roofline_analysis = {
    "roofline",    "Their rates against the machine's measured peaks",
    roof_columns,  G_N_ELEMENTS(roof_columns),
    fill_roofline,
};
