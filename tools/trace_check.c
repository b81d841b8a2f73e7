#include "analysis/check/check.h"
#include "analysis/check/history.h"
#include "analysis/check/live/process.h"
#include "analysis/check/live/stacks.h"
#include "analysis/check/suppressions.h"
#include "tools/command.h"
#include "tools/output.h"

#include <errno.h>
#include <signal.h>
#include <unistd.h>

static char *format_name, *output_path, *attached_rank;
static gboolean wants_stacks;
static struct check_options asked;
static struct selection_text narrowing;

static const GOptionEntry options[] = {
    OUTPUT_OPTIONS("text, csv, json or sarif", format_name, output_path),
    {"baseline", 0, 0, G_OPTION_ARG_FILENAME, &asked.baseline,
     "Compare with this run or its problems.json, or with " NO_BASELINE
     "; by default with the earlier runs",
     "RUN"},
    {"suppressions", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &asked.suppressions,
     "Set aside what this file names; by default " SUPPRESSIONS_FILE_NAME " beside run/", "FILE"},
    {"again", 0, 0, G_OPTION_ARG_NONE, &asked.is_afresh, "Check even if the result is kept", NULL},
    {"stacks", 0, 0, G_OPTION_ARG_NONE, &wants_stacks,
     "Group the running job's ranks on this node by their stacks", NULL},
    {"attach", 0, 0, G_OPTION_ARG_FILENAME, &attached_rank, "Start gdb on this running rank",
     "RANK"},
    {0},
};

struct errand {
    const struct table_writer *writer; /* NULL for SARIF */
    struct output output;
    bool has_errors;
};

static void errand_release(struct errand *errand)
{
    output_release(&errand->output);
}

static bool choose_writer(struct errand *errand, GError **error)
{
    g_autofree char *name = g_ascii_strdown(format_name   ? format_name
                                            : output_path ? output_path
                                                          : "",
                                            -1);
    bool is_sarif = format_name
                        ? g_str_equal(name, "sarif")
                        : g_str_has_suffix(name, ".sarif") || g_str_has_suffix(name, ".sarif.json");
    if (is_sarif)
        return !wants_stacks || fail(error, "--stacks gives text, csv or json");
    errand->writer = output_choose_writer(format_name, output_path, NULL);
    return (errand->writer && errand->writer->write != table_write_folded) ||
           fail(error, "there is no format '%s'; the formats are: text, csv, json, sarif", name);
}

static bool write_problems(const struct timeline *timeline, void *data, GError **error)
{
    struct errand *errand = data;
    CLEANUP(selection_release) struct selection selection = {0};
    CLEANUP(table_release) struct table table = {0};
    if (!selection_parse(&selection, &narrowing, timeline, error))
        return false;
    selection.observer = &command_observer;
    g_autoptr(Problems) problems = check_run(timeline, &selection, &asked, error);
    if (!problems)
        return false;
    errand->has_errors = problems_count_open(problems, SEVERITY_ERROR);
    bool is_text = errand->writer && errand->writer->write == table_write_text;
    if (is_text) {
        problems_write_text(problems, errand->output.stream);
    } else if (errand->writer) {
        problems_fill_table(&table, problems);
        errand->writer->write(&table, errand->output.stream);
    } else {
        problems_write_sarif(problems, errand->output.stream);
    }
    for (guint at = 0; !is_text && at < problems->doubts->len; at++)
        command_note("%s", (char *)problems->doubts->pdata[at]);
    return output_finish(&errand->output, error);
}

static bool write_stacks(const char *recording, struct errand *errand, GError **error)
{
    CLEANUP(table_release) struct table table = {0};
    if (!running_stacks_fill(&table, recording, narrowing.ranks, &command_observer, error))
        return false;
    (errand->writer->write == table_write_text ? running_stacks_write_text : errand->writer->write)(
        &table, errand->output.stream);
    return output_finish(&errand->output, error);
}

/* Returns only after a failure. */
static bool attach(const char *recording, GError **error)
{
    CLEANUP(recording_folder_release) struct recording_folder folder = {0};
    CLEANUP(rank_process_release) struct rank_process process = {0};
    struct held_thread trial;
    guint64 rank;
    if (!g_ascii_string_to_unsigned(attached_rank, 10, 0, INT32_MAX, &rank, NULL))
        return fail(error, "--attach: '%s' is not a rank", attached_rank);
    if (!recording_folder_find(&folder, recording, &command_observer, error) ||
        !rank_process_find(&process, &folder, (uint32_t)rank, error) ||
        !thread_hold(&trial, &process, process.id, error))
        return false;
    thread_release(&trial);
    /* The sampler's signals would stop the rank hundreds of times a second. */
    g_autoptr(GString) passing = g_string_new("handle");
    for (int number = SIGRTMIN; number <= SIGRTMAX; number++)
        g_string_append_printf(passing, " SIG%d", number);
    g_string_append(passing, " nostop noprint pass");
    g_autofree char *id = g_strdup_printf("%d", process.id);
    execvp("gdb", (char *[]){"gdb", "-q", "-p", id, "-ex", passing->str, "-ex", "backtrace", NULL});
    return fail(error, "gdb cannot be started (%s). Rank %s is process %s", g_strerror(errno),
                attached_rank, id);
}

static bool carry_out(const char *input, struct errand *errand, GError **error)
{
    bool is_live = wants_stacks || attached_rank;
    if (is_live && (narrowing.from || narrowing.to || asked.baseline || asked.suppressions))
        return fail(error, "--stacks and --attach look at the job as it is now, and take no times, "
                           "baseline or suppressions");
    if (attached_rank && (wants_stacks || format_name || output_path || narrowing.ranks))
        return fail(error, "--attach takes no other option");
    if (!choose_writer(errand, error))
        return false;
    g_autofree char *recording = recording_folder_latest(input, &command_observer, error);
    if (!recording || !output_open(&errand->output, output_path, error))
        return false;
    return attached_rank  ? attach(recording, error)
           : wants_stacks ? write_stacks(recording, errand, error)
                          : command_use_timeline(recording, write_problems, errand, error);
}

int main(int argc, char **argv)
{
    const struct command command = {
        .name = "trace-check",
        .summary =
            "Finds deadlocks and other faults in a recording, also of a job that hangs or was "
            "killed.\nThe exit status is 1 if an error is neither fixed nor suppressed.",
        .options = options,
        .selection = &narrowing,
    };
    const char *input = command_parse(&command, argc, argv);
    g_autoptr(GError) error = NULL;
    CLEANUP(errand_release) struct errand errand = {0};
    if (!carry_out(input, &errand, &error))
        return command_fail(error);
    return errand.has_errors ? EXIT_FOUND_ERRORS : EXIT_DONE;
}
