#include "analysis/fortran/fortran.h"
#include "analysis/loops/options.h"
#include "analysis/structure/rows.h"
#include "analysis/table/batches.h"
#include "analysis/units.h"
#include "tools/command.h"
#include "tools/output.h"
#include "tools/source_notes.h"

static char *table_name, *format_name, *output_path, *least_share, **more_inputs;
static gboolean wants_list;
static struct selection_text narrowing;
static struct loop_options for_loops;
static struct kept_code kept;
static struct source_options chosen = {.kept = &kept};

static const GOptionEntry options[] = {
    {"table", 't', 0, G_OPTION_ARG_FILENAME, &table_name,
     "tree (the default), procedures, loops, calls, variables, lines, files or faults", "NAME"},
    OUTPUT_OPTIONS("text, csv or json", format_name, output_path),
    {"define", 'D', 0, G_OPTION_ARG_FILENAME_ARRAY, &chosen.definitions,
     "Read Fortran with this macro defined", "NAME[=VALUE]"},
    {"include", 'I', 0, G_OPTION_ARG_FILENAME_ARRAY, &chosen.include_folders,
     "Look for included files in this folder too", "FOLDER"},
    {"procedure", 0, 0, G_OPTION_ARG_FILENAME, &chosen.procedure,
     "Give only this procedure; the tree starts there", "NAME"},
    {"find", 0, 0, G_OPTION_ARG_FILENAME, &chosen.search,
     "Give only the rows that hold this text, or the variables of this name", "TEXT"},
    {"least", 0, 0, G_OPTION_ARG_FILENAME, &least_share,
     "Give only the rows with this share of the run's time, such as 1%", "SHARE"},
    {"depth", 0, 0, G_OPTION_ARG_INT, &chosen.depth, "Give this many levels of the tree", "N"},
    {"balance", 0, 0, G_OPTION_ARG_DOUBLE, &chosen.balance,
     "The machine's bytes from memory for each flop of its peak; by default the run's measured "
     "one, or 0.2",
     "BYTES"},
    {"cpu", 0, 0, G_OPTION_ARG_FILENAME, &for_loops.cpu,
     "Model the machine loops on this CPU; by default the recorded one", "NAME"},
    {"list", 0, 0, G_OPTION_ARG_NONE, &wants_list, "Show the tables and their columns", NULL},
    {0},
};

struct question {
    const struct analysis *analysis;
    const struct table_writer *writer;
    struct output output;
};

/* NULL for the tables of other subjects. */
static const char *short_name(const struct analysis *analysis)
{
    return g_str_has_prefix(analysis->name, SOURCE_PREFIX) ? analysis->name + strlen(SOURCE_PREFIX)
                                                           : NULL;
}

static const struct analysis *choose_analysis(GError **error)
{
    g_autoptr(GString) names = g_string_new(NULL);
    for (const struct analysis *const *analysis = analyses; *analysis; analysis++) {
        if (!short_name(*analysis))
            continue;
        if (!table_name || !g_ascii_strcasecmp(table_name, (*analysis)->name) ||
            !g_ascii_strcasecmp(table_name, short_name(*analysis)))
            return *analysis;
        g_string_append_printf(names, "%s%s", names->len ? ", " : "", short_name(*analysis));
    }
    fail(error, "there is no table '%s'; the tables are: %s", table_name, names->str);
    return NULL;
}

static void list_tables(void)
{
    size_t count = 0;
    for (const struct analysis *const *analysis = analyses; *analysis; analysis++) {
        if (!short_name(*analysis))
            continue;
        fputs(count++ ? "\n" : "", stdout);
        output_list_table((*analysis)->name, (*analysis)->help, (*analysis)->columns,
                          (*analysis)->column_count);
    }
}

struct asking {
    const struct analysis *analysis;
    const struct timeline *timeline; /* NULL without a run */
    const struct selection *selection;
};

static bool fill(struct table *table, void *data, GError **error)
{
    const struct asking *asking = data;
    if (asking->timeline)
        return analysis_run(asking->analysis, asking->timeline, asking->selection, table, error);
    asking->analysis->fill(table, NULL, asking->selection);
    if (table->failure)
        return fail(error, "%s", table->failure->message);
    return kept.code.nodes.count || kept.code.faults.count ||
           fail(error,
                "%s: holds no Fortran. For C and C++, also name a run, or name the binary alone",
                chosen.folder);
}

/* A run has columns of its own, which would only widen the text. */
static void write_last(struct table *table, struct table_sink *sink)
{
    bool is_whole_text = sink->writer->write == table_write_text && !table->has_earlier_rows;
    g_autofree struct column *columns =
        g_memdup2(table->columns, table->column_count * sizeof *columns);
    for (size_t column = 0; is_whole_text && column < table->column_count; column++) {
        size_t row = 0;
        while (row < table_row_count(table) && !table_row(table, row)[column].type)
            row++;
        columns[column].is_detail |= row && row == table_row_count(table);
    }
    table->columns = columns;
    table_write_batch(table, sink);
}

static bool write_table(const struct timeline *timeline, void *data, GError **error)
{
    struct question *question = data;
    CLEANUP(selection_release) struct selection selection = {0};
    CLEANUP(table_release)
    struct table table = {question->analysis->columns, question->analysis->column_count};
    if (timeline && !selection_parse(&selection, &narrowing, timeline, error))
        return false;
    selection.observer = &command_observer;
    selection.loop_options = &for_loops;
    selection.source_options = &chosen;
    kept_code_release(&kept);
    struct table_sink sink = {question->writer, question->output.stream};
    struct asking asking = {question->analysis, timeline, &selection};
    if (!table_fill_in_batches(&table, &sink, fill, &asking, error))
        return false;
    source_note_trust(&table, timeline, &chosen);
    write_last(&table, &sink);
    return output_finish(&question->output, error);
}

static bool check_options(const char *run, GError **error)
{
    if (run && more_inputs[1])
        return fail(error, "name one folder and at most one run, as in: trace-source src/ run/");
    if (!run && (narrowing.from || narrowing.to || narrowing.ranks || least_share || for_loops.cpu))
        return fail(
            error,
            "--from, --to, --ranks, --least and --cpu need a run, as in: trace-source src/ run/");
    if (output_path && fortran_is_source(output_path))
        return fail(error, "%s: this names a source file, which is never written", output_path);
    if (!(chosen.balance >= 0 && chosen.balance < 1e6) || chosen.depth < 0)
        return fail(error, "--balance and --depth take a positive number");
    for (char **definition = chosen.definitions; definition && *definition; definition++) {
        if (!g_regex_match_simple("^[A-Za-z_][A-Za-z0-9_]*(\\([^)]*\\))?(=|$)", *definition,
                                  G_REGEX_RAW, 0))
            return fail(error, "-D: '%s' is not NAME or NAME=VALUE", *definition);
    }
    for (char **folder = chosen.include_folders; folder && *folder; folder++) {
        if (!g_file_test(*folder, G_FILE_TEST_IS_DIR))
            command_note("warning: -I %s is no folder", *folder);
    }
    return loop_options_check(&for_loops, error) &&
           (!least_share || units_parse_share("--least", least_share, &chosen.least_share, error));
}

/* GLib takes a short option's value only as the next word, but compilers' flags have it joined. */
static char **split_flags(char **argv)
{
    GPtrArray *words = g_ptr_array_new();
    for (; *argv; argv++) {
        bool is_joined =
            (g_str_has_prefix(*argv, "-D") || g_str_has_prefix(*argv, "-I")) && (*argv)[2];
        if (is_joined)
            g_ptr_array_add(words, (*argv)[1] == 'D' ? "-D" : "-I");
        g_ptr_array_add(words, *argv + (is_joined ? 2 : 0));
    }
    g_ptr_array_add(words, NULL);
    return (char **)g_ptr_array_free(words, false);
}

int main(int argc, char **argv)
{
    const struct command command = {
        .name = "trace-source",
        .summary =
            "Shows a program's procedures, loops, calls and variables, with a run's time on them.",
        .options = options,
        .selection = &narrowing,
        .needs_no_input = &wants_list,
        .more_inputs = &more_inputs,
        .input_name = "DIR [RUN]",
        .input_help =
            "DIR is a folder of Fortran, or one file. C and C++ come from the binaries of the RUN, "
            "which\n"
            "is a recording as for trace-stats. Without a run, a binary may stand for DIR.",
        .input_example = "a folder of sources, as in: trace-source src/ run/",
    };
    static char **words;
    words = split_flags(argv);
    argc = (int)g_strv_length(words);
    chosen.folder = (char *)command_parse(&command, argc, words);
    if (wants_list) {
        list_tables();
        return EXIT_DONE;
    }
    g_autoptr(GError) error = NULL;
    const char *run = more_inputs ? *more_inputs : NULL;
    struct question question = {choose_analysis(&error)};
    bool is_done = question.analysis && check_options(run, &error) &&
                   (question.writer = output_choose_writer(format_name, output_path, &error)) &&
                   (question.writer->write != table_write_folded ||
                    fail(&error, "the format 'folded' is for trace-stats' table 'stacks' alone")) &&
                   output_open(&question.output, output_path, &error) &&
                   (run ? command_use_timeline(run, write_table, &question, &error)
                        : write_table(NULL, &question, &error));
    output_release(&question.output);
    if (!is_done)
        return command_fail(error);
    return source_note_faults(&kept.code, g_str_equal(short_name(question.analysis), "faults"))
               ? EXIT_FOUND_ERRORS
               : EXIT_DONE;
}
