#include "analysis/registry.h"
#include "analysis/table/writers.h"
#include "tools/command.h"
#include "tools/output.h"

static char *table_name, *format_name, *output_path;
static gboolean wants_list;
static struct selection_text narrowing;

static const GOptionEntry options[] = {
    {"table", 't', 0, G_OPTION_ARG_FILENAME, &table_name, "The table to give; summary by default",
     "NAME"},
    {"format", 'f', 0, G_OPTION_ARG_FILENAME, &format_name,
     "text, csv or json; by default what the output's name ends in, or text", "FORMAT"},
    {"output", 'o', 0, G_OPTION_ARG_FILENAME, &output_path, "Write to this file", "FILE"},
    {"list", 0, 0, G_OPTION_ARG_NONE, &wants_list, "Show the tables and their columns", NULL},
    {0},
};

static void list_tables(void)
{
    for (const struct analysis *const *analysis = analyses; *analysis; analysis++) {
        printf("%s%s: %s\n", analysis == analyses ? "" : "\n", (*analysis)->name,
               (*analysis)->help);
        for (size_t index = 0; index < (*analysis)->column_count; index++)
            printf("  %-16s %s\n", (*analysis)->columns[index].name,
                   (*analysis)->columns[index].help);
    }
}

static const struct table_writer *choose_writer(GError **error)
{
    const char *ending = output_path && !format_name ? strrchr(output_path, '.') : NULL;
    const struct table_writer *implied = ending ? table_writer_find(ending + 1, NULL) : NULL;
    return implied ? implied : table_writer_find(format_name ? format_name : "text", error);
}

struct question {
    const struct analysis *analysis;
    const struct table_writer *writer;
    struct output *output;
};

static void measure_batch(struct table *table, void *data)
{
    const struct question *question = data;
    if (question->writer->write == table_write_text)
        table_measure_text(table, table->least_widths);
}

static void write_batch(struct table *table, void *data)
{
    const struct question *question = data;
    question->writer->write(table, question->output->stream);
}

static bool write_table(const struct timeline *timeline, void *data, GError **error)
{
    const struct question *question = data;
    CLEANUP(selection_release) struct selection selection = {0};
    CLEANUP(table_release) struct table table = {.take_batch = measure_batch, .batch_data = data};
    if (!selection_parse(&selection, &narrowing, timeline, error) ||
        !analysis_run(question->analysis, timeline, &selection, &table, error))
        return false;
    /* A long table is made twice: its widths, and any damage, must be known before it is written.
     */
    if (table.has_earlier_rows) {
        measure_batch(&table, data);
        table.values.count = 0;
        table.has_earlier_rows = false;
        table.take_batch = write_batch;
        if (!analysis_run(question->analysis, timeline, &selection, &table, error))
            return false;
    }
    write_batch(&table, data);
    return output_finish(question->output, error);
}

static bool answer(const char *input, GError **error)
{
    const struct analysis *analysis = table_name ? analysis_find(table_name, error) : analyses[0];
    const struct table_writer *writer = analysis ? choose_writer(error) : NULL;
    CLEANUP(output_release) struct output output = {0};
    return writer && output_open(&output, output_path, error) &&
           command_use_timeline(input, write_table, &(struct question){analysis, writer, &output},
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
    };
    const char *input = command_parse(&command, argc, argv);
    if (wants_list) {
        list_tables();
        return EXIT_DONE;
    }
    g_autoptr(GError) error = NULL;
    return answer(input, &error) ? EXIT_DONE : command_fail(error);
}
