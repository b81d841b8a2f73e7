/* A program that reads a trace: the count and time of each MPI call, and then the load balance.
 *
 *     cc call_totals.c $(pkg-config --cflags --libs ranktape) -o call_totals
 *     ./call_totals run/ [RANKS]
 */
#include <inttypes.h>
#include <ranktape.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct total {
    const char *name;
    int64_t count;
    int64_t time_ns;
};

static int print_totals(const ranktape_trace *trace)
{
    struct ranktape_extent extent;
    if (ranktape_get_extent(trace, &extent) != 0)
        return -1;
    struct total *totals = (struct total *)calloc((size_t)extent.name_count, sizeof *totals);
    if (!totals)
        return ranktape_fail("out of memory");

    ranktape_reader *reader = ranktape_read(trace, RANKTAPE_ALL, RANKTAPE_ALL);
    const struct ranktape_call *calls;
    int count;
    while ((count = ranktape_next_calls(reader, &calls)) > 0) {
        for (const struct ranktape_call *call = calls; call < calls + count; call++) {
            struct total *total = &totals[call->name_id];
            total->name = call->name;
            total->count += call->count;
            total->time_ns += call->end_ns - call->begin_ns;
        }
    }
    ranktape_close_reader(reader);

    for (int id = 0; count == 0 && id < extent.name_count; id++) {
        if (totals[id].name)
            printf("%-24s %12" PRId64 " calls %16.9f s\n", totals[id].name, totals[id].count,
                   (double)totals[id].time_ns / 1e9);
    }
    free(totals);
    return count;
}

static int print_metric(const ranktape_trace *trace, const char *wanted)
{
    ranktape_table *summary = ranktape_run(trace, "summary");
    int status = summary ? 0 : -1;
    for (int64_t row = 0; row < ranktape_table_rows(summary); row++) {
        struct ranktape_cell metric, value;
        if (ranktape_get_cell(summary, row, 0, &metric) == 0 && strcmp(metric.text, wanted) == 0 &&
            ranktape_get_cell(summary, row, 1, &value) == 0)
            printf("%s %.9f\n", wanted, value.real);
    }
    ranktape_close_table(summary);
    return status;
}

int main(int argc, char **argv)
{
    ranktape_trace *run = ranktape_open(argv[1]);
    ranktape_trace *part = ranktape_select(run, 0, INT64_MAX, argc > 2 ? argv[2] : NULL);
    int has_failed = print_totals(part) != 0 || print_metric(part, "load_balance") != 0;
    if (has_failed)
        fprintf(stderr, "call_totals: %s\n", ranktape_error());
    ranktape_close(part);
    ranktape_close(run);
    return has_failed ? 2 : 0;
}
