#include "analysis/cqa/calibrate.h"
#include "analysis/cqa/notes.h"
#include "analysis/cqa/request.h"
#include "analysis/loops/profile.h"
#include "analysis/table/writers.h"
#include "merger/progress.h"
#include "tools/command.h"
#include "tools/output.h"

enum {
    REPORTED_HOT_LOOPS = 10,
};

static char *function, *table_name, *format_name, *output_path;
static gboolean wants_list, wants_calibration, needs_no_input;
static struct selection_text narrowing;
static struct loop_options chosen;

static gboolean take_action(const char *name, G_GNUC_UNUSED const char *value,
                            G_GNUC_UNUSED void *data, G_GNUC_UNUSED GError **error)
{
    *(g_str_equal(name, "--list") ? &wants_list : &wants_calibration) = true;
    return needs_no_input = true;
}

static const GOptionEntry options[] = {
    {"function", 0, 0, G_OPTION_ARG_FILENAME, &function, "Take only this function", "NAME"},
    LOOP_OPTIONS(chosen),
    {"table", 't', 0, G_OPTION_ARG_FILENAME, &table_name,
     "loops, advice, paths, blocks, instructions or functions; by default the loops, and in text a "
     "report",
     "NAME"},
    OUTPUT_OPTIONS("text, csv or json", format_name, output_path),
    {"calibrate", 0, G_OPTION_FLAG_NO_ARG, G_OPTION_ARG_CALLBACK, take_action,
     "Time instructions on this CPU, and keep the figures for its model", NULL},
    {"list", 0, G_OPTION_FLAG_NO_ARG, G_OPTION_ARG_CALLBACK, take_action,
     "Show the CPUs, the tables and their columns", NULL},
    {0},
};

static void list_choices(void)
{
    puts("CPUs:");
    const struct core *core;
    for (size_t index = 0; (core = core_at(index)); index++)
        printf("  %-21s %s%s%s\n", core->name, core->title,
               core->borrowed_from ? ", borrowed from " : "",
               core->borrowed_from ? core->borrowed_from : "");
    for (const struct result_kind *kind = result_kinds; kind < result_kinds + RESULT_TABLES;
         kind++) {
        putchar('\n');
        output_list_table(kind->name, kind->help, kind->columns, kind->column_count);
    }
}

static bool run_calibration(GError **error)
{
    struct core_choice host = core_of_host();
    const struct core *core = chosen.cpu ? core_find(chosen.cpu, error) : host.core;
    if (!core)
        return false;
    if (!host.is_nearest && core != host.core)
        return fail(error, "--calibrate can time only this machine's own CPU, which is %s",
                    host.core->name);
    g_autoptr(GHashTable) figures = figures_new();
    g_autofree char *path = output_path ? g_strdup(output_path) : figures_path(core);
    if (!calibrate(figures, &command_observer, error) || !figures_write(figures, path, error))
        return false;
    observer_note(&command_observer, "wrote %u figures for %s to %s", g_hash_table_size(figures),
                  core->name, path);
    return true;
}

struct question {
    const struct table_writer *writer;
    struct output output;
    enum result_table table;
    bool is_report;
    struct results results;
};

static void write_batch(struct table *table, void *data)
{
    const struct question *question = data;
    if (question->writer->write == table_write_text)
        table_measure_text(table);
    question->writer->write(table, question->output.stream);
}

static bool ask_run(const struct timeline *timeline, void *data, GError **error)
{
    struct question *question = data;
    CLEANUP(selection_release) struct selection selection = {0};
    if (!selection_parse(&selection, &narrowing, timeline, error))
        return false;
    if (question->table == RESULT_PATHS || question->table == RESULT_FUNCTIONS)
        return fail(error, "the table '%s' is for a binary; name one in place of the run",
                    table_name);
    selection.observer = &command_observer;
    selection.loop_options = &chosen;
    results_release(&question->results);
    results_init(&question->results);
    return loop_profile_results(&question->results, timeline, &selection, function, error) &&
           timeline_check(timeline, error);
}

static bool ask_binary(const char *input, struct question *question, GError **error)
{
    struct cqa_request request = {
        .tables = RESULT_BIT(question->table), function, (unsigned)chosen.core_count};
    if (!cqa_request_choose_cpu(&request, chosen.cpu, error))
        return false;
    if (narrowing.from || narrowing.to || narrowing.ranks)
        return fail(error, "--from, --to and --ranks are for a run, and %s is a file", input);
    if (question->is_report) {
        request.tables |=
            RESULT_BIT(RESULT_ADVICE) | (function ? RESULT_BIT(RESULT_INSTRUCTIONS) : 0);
    } else if (question->table != RESULT_ADVICE) {
        question->results.tables[question->table].take_batch = write_batch;
        question->results.tables[question->table].batch_data = question;
    }
    return analyse_file(input, &request, &question->results, error);
}

static void question_release(struct question *question)
{
    output_release(&question->output);
    results_release(&question->results);
}

static bool answer(const char *input, GError **error)
{
    CLEANUP(question_release)
    struct question question = {output_choose_writer(format_name, output_path, error)};
    results_init(&question.results);
    if (!question.writer || !loop_options_check(&chosen, error) ||
        (question.table = result_table_find(table_name ? table_name : "loops", error)) ==
            RESULT_TABLES)
        return false;
    if (question.writer->write == table_write_folded)
        return fail(error, "the formats are text, csv and json");
    if (output_path && paths_are_same_file(input, output_path))
        return fail(error, "%s: is the input, and is never overwritten", output_path);
    bool is_run = g_file_test(input, G_FILE_TEST_IS_DIR);
    question.is_report = !table_name && question.writer->write == table_write_text;
    if (!output_open(&question.output, output_path, error) ||
        !(is_run ? command_use_timeline(input, ask_run, &question, error)
                 : ask_binary(input, &question, error)))
        return false;
    if (question.is_report && is_run && !function)
        question.results.tables[RESULT_INSTRUCTIONS].values.count = 0;
    if (question.is_report)
        results_write_report(&question.results, is_run ? REPORTED_HOT_LOOPS : SIZE_MAX,
                             question.output.stream);
    else
        write_batch(&question.results.tables[question.table], &question);
    if (!output_finish(&question.output, error))
        return false;
    if (question.results.skipped_count)
        observer_note(
            &command_observer,
            "warning: %zu functions are past the limits on size or nesting, and have no loops here",
            question.results.skipped_count);
    if (!question.is_report && question.table <= RESULT_PATHS)
        observer_note(&command_observer, ALIAS_NOTE);
    return true;
}

int main(int argc, char **argv)
{
    const struct command command = {
        .name = "trace-cqa",
        .summary =
            "Says how fast each loop of a binary can run, what holds it back, and what to change.",
        .options = options,
        .selection = &narrowing,
        .needs_no_input = &needs_no_input,
        .input_name = "BINARY",
        .input_help =
            "BINARY is a program, a shared or static library, an object file or an assembly file.\n"
            "It is never run. Given a run's folder instead, the run's hot loops are taken.",
    };
    const char *input = command_parse(&command, argc, argv);
    g_autoptr(GError) error = NULL;
    if (wants_list)
        list_choices();
    else if (!(wants_calibration ? run_calibration(&error) : answer(input, &error)))
        return command_fail(error);
    return EXIT_DONE;
}
