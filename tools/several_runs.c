#include "tools/several_runs.h"

#include "analysis/compare/compare.h"
#include "analysis/profile/scaling.h"
#include "analysis/table/reshape.h"
#include "formats/error.h"
#include "tools/command.h"
#include "tools/output.h"

enum {
    NAMED_REGRESSIONS = 20,
};

struct run {
    const struct selection_text *narrowing;
    struct scaled_run *scaled; /* NULL in a comparison */
    int64_t elapsed_ns;
    bool is_complete;
    bool wants_costs;
    struct table table;
};

static void run_release(struct run *run)
{
    table_release(&run->table);
}

static bool measure_run(const struct timeline *timeline, void *data, GError **error)
{
    struct run *run = data;
    CLEANUP(selection_release) struct selection selection = {0};
    if (!selection_parse(&selection, run->narrowing, timeline, error))
        return false;
    selection.observer = &command_observer;
    run->elapsed_ns = selection.to_ns - selection.from_ns;
    run->is_complete = timeline->header.source.is_complete;
    return !run->scaled || (scaled_run_measure(run->scaled, timeline, &selection, error) &&
                            (!run->wants_costs ||
                             scaled_run_measure_costs(run->scaled, timeline, &selection, error)) &&
                            timeline_check(timeline, error));
}

bool several_runs_scale(const struct several_runs *runs, const char *input, struct table *scaling,
                        struct table *losses, GPtrArray *incomplete, GError **error)
{
    enum scaling_type type;
    if (!scaling_type_parse(runs->scaling, &type, error))
        return false;
    guint count = 1 + (runs->more_inputs ? g_strv_length(runs->more_inputs) : 0);
    g_autoptr(GArray) list = g_array_new(false, true, sizeof(struct scaled_run));
    g_array_set_clear_func(list, (GDestroyNotify)scaled_run_release);
    struct scaled_run *scaled = (struct scaled_run *)g_array_set_size(list, count)->data;
    for (size_t index = 0; index < count; index++) {
        scaled[index].name = index ? runs->more_inputs[index - 1] : input;
        struct run run = {runs->narrowing, &scaled[index], .wants_costs = losses};
        if (!command_use_timeline(scaled[index].name, measure_run, &run, error))
            return false;
        if (incomplete && !run.is_complete)
            g_ptr_array_add(incomplete, (char *)scaled[index].name);
    }
    scaling_fill(scaling, scaled, count, type);
    if (losses)
        scaling_fill_losses(losses, scaled, count, type);
    return true;
}

static bool write_scaling(const struct several_runs *runs, const char *input, bool wants_losses,
                          const struct table_writer *writer, FILE *out, GError **error)
{
    CLEANUP(table_release) struct table table = {0};
    CLEANUP(table_release) struct table losses = {0};
    CLEANUP(table_release) struct table turned = {0};
    if (!several_runs_scale(runs, input, &table, wants_losses ? &losses : NULL, NULL, error))
        return false;
    table_turn(&turned, &table);
    writer->write(wants_losses                        ? &losses
                  : writer->write == table_write_text ? &turned
                                                      : &table,
                  out);
    return true;
}

/* A writer has no data of its own. */
static struct table *kept_table;

static void keep_table(const struct table *table, G_GNUC_UNUSED FILE *out)
{
    table_append_copy(kept_table, table);
}

static bool take_run(const struct several_runs *runs, const char *input, struct run *run,
                     GError **error)
{
    kept_table = &run->table;
    bool is_taken = runs->answer(input, &(struct table_writer){"kept", keep_table}, NULL, error);
    kept_table = NULL;
    g_autoptr(Timeline) timeline =
        is_taken ? merger_open(input, MERGE_IF_NEEDED, &(struct merge_observer){0}, error) : NULL;
    return timeline && measure_run(timeline, run, error);
}

static void name_regressions(const GPtrArray *regressions)
{
    for (guint index = 0; index < MIN(regressions->len, NAMED_REGRESSIONS); index++)
        command_note("regression: %s", (char *)regressions->pdata[index]);
    if (regressions->len > NAMED_REGRESSIONS)
        command_note("and %u more regressions", regressions->len - NAMED_REGRESSIONS);
}

static bool write_comparison(struct several_runs *runs, const char *input,
                             const struct table_writer *writer, FILE *out, GError **error)
{
    CLEANUP(run_release) struct run before = {runs->narrowing};
    CLEANUP(run_release) struct run after = {runs->narrowing};
    struct comparison comparison = {&before.table, &after.table};
    if (!threshold_parse(runs->threshold, &comparison.threshold, error) ||
        !take_run(runs, input, &before, error) || !take_run(runs, runs->compared, &after, error))
        return false;
    comparison.elapsed_ns = before.elapsed_ns;
    g_autoptr(GPtrArray) regressions = g_ptr_array_new_with_free_func(g_free);
    /* A run that crashed would otherwise pass for a faster one. */
    if (runs->threshold && before.is_complete && !after.is_complete)
        g_ptr_array_add(regressions, g_strconcat(runs->compared, " is incomplete", NULL));
    CLEANUP(table_release) struct table result = {0};
    comparison_fill(&comparison, &result, regressions);
    writer->write(&result, out);
    fflush(out);
    name_regressions(regressions);
    runs->has_regressed = regressions->len > 0;
    return true;
}

bool several_runs_answer(struct several_runs *runs, const char *input, const char *table_name,
                         const struct table_writer *writer, const char *output_path, GError **error)
{
    if (writer->write == table_write_folded)
        return fail(error, "the format 'folded' takes one run");
    if (runs->threshold && !runs->compared)
        return fail(error, "--threshold needs a second run, as in: BEFORE --compare AFTER");
    if (runs->compared && (runs->more_inputs || runs->scaling))
        return fail(error,
                    "--compare takes two runs and no --scaling, as in: BEFORE --compare AFTER");
    bool wants_losses = table_name && g_ascii_strcasecmp(table_name, "scaling_losses") == 0;
    if (!runs->compared && table_name && !wants_losses &&
        g_ascii_strcasecmp(table_name, "scaling") != 0 &&
        g_ascii_strcasecmp(table_name, "efficiency") != 0)
        return fail(error, "several runs give the table 'scaling' or 'scaling_losses'; for "
                           "another, name one recording, "
                           "or two as in: BEFORE --compare AFTER");
    CLEANUP(output_release) struct output output = {0};
    return output_open(&output, output_path, error) &&
           (runs->compared
                ? write_comparison(runs, input, writer, output.stream, error)
                : write_scaling(runs, input, wants_losses, writer, output.stream, error)) &&
           output_finish(&output, error);
}
