#include "analysis/api/add_function.h"
#include "analysis/findings/overview.h"
#include "analysis/loops/options.h"
#include "analysis/registry.h"
#include "analysis/structure/options.h"
#include "analysis/table/batches.h"
#include "analysis/views/answer.h"
#include "analysis/waits/what_if.h"
#include "formats/error.h"
#include "tools/command.h"
#include "tools/extensions.h"
#include "tools/output.h"
#include "tools/several_runs.h"

static char *table_name, *format_name, *output_path;
static char *view_path;
static gboolean wants_list;
static struct extensions own;
static struct selection_text narrowing;
static struct what_if_text supposed;
static struct loop_options for_loops;
static struct source_options for_sources;
static struct several_runs runs = {.narrowing = &narrowing};

static const GOptionEntry options[] = {
    {"table", 't', 0, G_OPTION_ARG_FILENAME, &table_name,
     "The table to give; by default the summary, and in text the top findings", "NAME"},
    {"cfg", 0, 0, G_OPTION_ARG_FILENAME, &view_path,
     "Give a table of this Paraver view; --table then chooses among its own", "VIEW.cfg"},
    OUTPUT_OPTIONS("text, csv, json or folded", format_name, output_path),
    {"network", 0, 0, G_OPTION_ARG_FILENAME, &supposed.network,
     "Replay on this network: ideal, measured, or such as 2us,10GB/s", "NETWORK"},
    {"faster", 0, 0, G_OPTION_ARG_FILENAME, &supposed.faster,
     "Replay with the computing this many times as fast", "FACTOR"},
    {"balanced", 0, 0, G_OPTION_ARG_NONE, &supposed.balanced,
     "Replay with the computing spread evenly", NULL},
    {"function", 0, 0, G_OPTION_ARG_FILENAME, &supposed.function,
     "Make only this function or region faster or balanced", "NAME"},
    {"save", 0, 0, G_OPTION_ARG_FILENAME, &supposed.save_path,
     "Keep the replay as a trace that every command opens", "FILE.rtl"},
    {"compare", 0, 0, G_OPTION_ARG_FILENAME, &runs.compared,
     "Set the table of this later run beside the first one's", "AFTER"},
    {"threshold", 0, 0, G_OPTION_ARG_FILENAME, &runs.threshold,
     "Exit with 1 if the later run is worse by more than this, such as 5%", "SHARE"},
    SCALING_OPTION(runs),
    LOOP_OPTIONS(for_loops),
    {"source-root", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &for_sources.roots,
     "Look for the run's source files under this folder", "FOLDER"},
    EXTENSION_OPTIONS(own),
    {"list", 0, 0, G_OPTION_ARG_NONE, &wants_list, "Show the tables and their columns", NULL},
    {0},
};

static void list_tables(void)
{
    const struct analysis *analysis;
    for (size_t at = 0; (analysis = analysis_at(at)); at++) {
        fputs(at ? "\n" : "", stdout);
        output_list_table(analysis->name, analysis->help, analysis->columns,
                          analysis->column_count);
    }
}

struct question {
    const struct analysis *analysis;
    const struct table_writer *writer;
    struct output *output;
    struct what_if what_if;
    const struct view *view; /* with a table of it, in place of an analysis */
    const struct view_table *view_table;
};

struct asking {
    const struct analysis *analysis;
    const struct timeline *timeline;
    const struct selection *selection;
};

static bool fill(struct table *table, void *data, GError **error)
{
    const struct asking *asking = data;
    return analysis_run(asking->analysis, asking->timeline, asking->selection, table, error);
}

static bool write_table(const struct timeline *timeline, void *data, GError **error)
{
    const struct question *question = data;
    CLEANUP(selection_release) struct selection selection = {0};
    CLEANUP(table_release) struct table table = {0};
    if (!selection_parse(&selection, &narrowing, timeline, error))
        return false;
    selection.observer = &command_observer;
    selection.what_if = &question->what_if;
    selection.loop_options = &for_loops;
    selection.source_options = &for_sources;
    if (!table_name && question->analysis == analyses[0] &&
        question->writer->write == table_write_text)
        return overview_write(timeline, &selection, question->output->stream, error) &&
               output_finish(question->output, error);
    /* Any damage must be known before a row is written. */
    struct table_sink sink = {question->writer, question->output->stream,
                              .waits_for_success = true};
    struct asking asking = {question->analysis, timeline, &selection};
    if (!table_fill_in_batches(&table, &sink, fill, &asking, error))
        return false;
    table_write_batch(&table, &sink);
    return output_finish(question->output, error);
}

static bool write_view(const struct timeline *timeline, void *data, GError **error)
{
    const struct question *question = data;
    CLEANUP(selection_release) struct selection selection = {0};
    if (!selection_parse(&selection, &narrowing, timeline, error))
        return false;
    selection.observer = &command_observer;
    g_autoptr(ViewAnswer) cells =
        view_answer_new(question->view, question->view_table, timeline, &selection, error);
    if (cells)
        view_answer_write(cells, question->writer, question->output->stream);
    return cells && output_finish(question->output, error);
}

static bool answer_view(const char *input, const struct table_writer *writer, const char *path,
                        GError **error)
{
    if (what_if_is_asked(&supposed))
        return fail(error, "a view cannot replay; --save the replay, and give that as the trace");
    CLEANUP(output_release) struct output output = {0};
    g_autoptr(View) view = view_read(view_path, added_functions(), error);
    struct question question = {.writer = writer, .output = &output, .view = view};
    return view && (question.view_table = view_choose(view, table_name, error)) &&
           output_open(&output, path, error) &&
           command_use_timeline(input, write_view, &question, error);
}

static const struct analysis *choose_analysis(GError **error)
{
    if (!table_name && !extensions_choose_table(&own, &table_name, error))
        return NULL;
    bool replays = what_if_is_asked(&supposed);
    if (replays && table_name && g_ascii_strcasecmp(table_name, "replay") != 0) {
        fail(error, "--network, --faster, --balanced and --save are for the table 'replay' alone");
        return NULL;
    }
    return analysis_find(table_name ? table_name : replays ? "replay" : "summary", error);
}

static bool answer(const char *input, const struct table_writer *writer, const char *path,
                   GError **error)
{
    CLEANUP(output_release) struct output output = {0};
    struct question question = {choose_analysis(error), writer, &output};
    return question.analysis && what_if_parse(&question.what_if, &supposed, error) &&
           output_open(&output, path, error) &&
           command_use_timeline(input, write_table, &question, error);
}

static bool answer_all(const char *input, GError **error)
{
    const struct table_writer *writer = output_choose_writer(format_name, output_path, error);
    if (!writer || !loop_options_check(&for_loops, error))
        return false;
    if (writer->write == table_write_folded) {
        table_name = table_name ? table_name : "stacks";
        if (view_path || g_ascii_strcasecmp(table_name, "stacks") != 0)
            return fail(error, "the format 'folded' is for the table 'stacks' alone");
    }
    runs.answer = view_path ? answer_view : answer;
    if (!several_runs_are_asked(&runs))
        return runs.answer(input, writer, output_path, error);
    if (supposed.save_path)
        return fail(error, "--save takes one run");
    bool is_other = view_path || own.scripts || own.plugins || what_if_is_asked(&supposed);
    return several_runs_answer(&runs, input, is_other ? "" : table_name, writer, output_path,
                               error);
}

int main(int argc, char **argv)
{
    const struct command command = {
        .name = "trace-stats",
        .summary = "Gives a table of statistics of a recording, and merges it first if need be.",
        .options = options,
        .selection = &narrowing,
        .needs_no_input = &wants_list,
        .more_inputs = &runs.more_inputs,
    };
    const char *input = command_parse(&command, argc, argv);
    g_autoptr(GError) error = NULL;
    if (!extensions_load(&own, &error))
        return command_fail(error);
    if (wants_list) {
        list_tables();
        return EXIT_DONE;
    }
    if (!answer_all(input, &error))
        return command_fail(error);
    return runs.has_regressed ? EXIT_FOUND_ERRORS : EXIT_DONE;
}
