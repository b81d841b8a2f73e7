#include "analysis/loops/options.h"
#include "report/compose.h"
#include "report/writers/writers.h"
#include "tools/command.h"
#include "tools/extensions.h"
#include "tools/output.h"
#include "tools/several_runs.h"

static char *layout_name;
static GStrv output_paths;
static gboolean wants_layout, only_checks, needs_no_run;
static struct extensions own;
static struct selection_text narrowing;
static struct loop_options for_loops;
static struct several_runs runs = {.narrowing = &narrowing};
static struct report_layout layout;
static struct report report = {&layout};

static gboolean take_errand(const char *option, G_GNUC_UNUSED const char *value,
                            G_GNUC_UNUSED void *data, G_GNUC_UNUSED GError **error)
{
    *(g_str_equal(option, "--check") ? &only_checks : &wants_layout) = true;
    return needs_no_run = true;
}

static const GOptionEntry options[] = {
    {"output", 'o', 0, G_OPTION_ARG_FILENAME_ARRAY, &output_paths,
     "Write to this .html, .xlsx or .txt file; may be given several times", "FILE"},
    {"layout", 0, 0, G_OPTION_ARG_FILENAME, &layout_name,
     "A built-in report (" BUILT_IN_LAYOUTS ") or a description file; by default full",
     "NAME|FILE"},
    {"check", 0, G_OPTION_FLAG_NO_ARG, G_OPTION_ARG_CALLBACK, take_errand,
     "Only read the description file, and name any mistake in it", NULL},
    {"show-layout", 0, G_OPTION_FLAG_NO_ARG, G_OPTION_ARG_CALLBACK, take_errand,
     "Print the built-in report's description, to start your own from", NULL},
    {"compare", 0, 0, G_OPTION_ARG_FILENAME, &runs.compared,
     "Report on this later run, and on what changed since the first", "AFTER"},
    SCALING_OPTION(runs),
    {"note", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &report.notes,
     "Add this line to what the report says of its trust", "TEXT"},
    {"source-root", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &report.source_roots,
     "Look for source files under this folder too", "FOLDER"},
    LOOP_OPTIONS(for_loops),
    EXTENSION_OPTIONS(own),
    {0},
};

struct destination {
    DocumentWriter *write;
    struct output output;
};

static void destination_release(void *data)
{
    output_release(&((struct destination *)data)->output);
}

static bool destination_open(struct destination *destination, const char *path, GError **error)
{
    g_autofree char *name = g_ascii_strdown(path, -1);
    if (g_str_has_suffix(name, ".html") || g_str_has_suffix(name, ".htm"))
        destination->write = document_write_html;
    else if (g_str_has_suffix(name, ".xlsx"))
        destination->write = document_write_xlsx;
    else if (g_str_has_suffix(name, ".txt") || g_str_equal(name, "-") ||
             g_str_has_prefix(name, "/dev/"))
        destination->write = document_write_text;
    else
        return fail(error, "%s: a report's name must end in .html, .xlsx or .txt", path);
    if (destination->write == document_write_xlsx && !can_write_xlsx)
        return document_write_xlsx(NULL, NULL, error);
    return output_open(&destination->output, path, error);
}

static bool use_run(const struct timeline *timeline, void *subject, GError **error)
{
    CLEANUP(selection_release) struct selection selection = {0};
    if (!selection_parse(&selection, &narrowing, timeline, error))
        return false;
    selection.observer = &command_observer;
    selection.loop_options = &for_loops;
    return (subject == &report.before ? report_take_before : report_compose)(&report, timeline,
                                                                             &selection, error);
}

static bool compose(const char *input, GError **error)
{
    if (runs.more_inputs) {
        report.incomplete_runs = g_ptr_array_new();
        if (!several_runs_scale(&runs, input, &report.scaling, &report.losses,
                                report.incomplete_runs, error))
            return false;
    }
    return (!runs.compared || command_use_timeline(input, use_run, &report.before, error)) &&
           command_use_timeline(report.run.name, use_run, &report.run, error);
}

static bool prepare(const char *input, GError **error)
{
    if (runs.compared && runs.more_inputs)
        return fail(error, "--compare takes two runs, as in: BEFORE --compare AFTER");
    if (runs.scaling && !runs.more_inputs)
        return fail(error, "--scaling needs several runs");
    report.before.name = runs.compared ? input : NULL;
    report.run.name = runs.compared      ? runs.compared
                      : runs.more_inputs ? runs.more_inputs[g_strv_length(runs.more_inputs) - 1]
                                         : input;
    if (!loop_options_check(&for_loops, error) || !extensions_load(&own, error))
        return false;
    if (!report_layout_read(&layout, layout_name ? layout_name : "full", error))
        return false;
    /* A description file says for itself which tables it wants. */
    if (!layout_name || report_data(layout_name, LAYOUT_ENDING))
        report_layout_add_own_tables(&layout);
    /* No run that was named is left out. */
    if (runs.more_inputs)
        report_layout_require(
            &layout, "scaling",
            (const char *const[]){"scaling_verdict", "scaling", "scaling_losses", NULL});
    if (runs.compared)
        report_layout_require(&layout, "comparison", (const char *const[]){"comparison", NULL});
    return true;
}

static bool write_reports(const char *input, GError **error)
{
    guint count = output_paths ? g_strv_length(output_paths) : 1;
    g_autoptr(GArray) list = g_array_new(false, true, sizeof(struct destination));
    g_array_set_clear_func(list, destination_release);
    struct destination *destinations = (struct destination *)g_array_set_size(list, count)->data;
    for (guint at = 0; at < count; at++) {
        if (!destination_open(&destinations[at], output_paths ? output_paths[at] : "-", error))
            return false;
    }
    if (!compose(input, error))
        return false;
    for (struct destination *each = destinations; each < destinations + count; each++) {
        if (!each->write(&report.document, each->output.stream, error) ||
            !output_finish(&each->output, error))
            return false;
    }
    return true;
}

static bool show_layout(GError **error)
{
    const char *text = report_data(layout_name ? layout_name : "full", LAYOUT_ENDING);
    return text ? fputs(text, stdout) >= 0
                : fail(error, "there is no built-in report '%s'; they are: " BUILT_IN_LAYOUTS,
                       layout_name);
}

int main(int argc, char **argv)
{
    const struct command command = {
        .name = "trace-report",
        .summary = "Writes a report on a run, as a web page, a workbook or text. Several runs make "
                   "a scaling study.",
        .options = options,
        .selection = &narrowing,
        .needs_no_input = &needs_no_run,
        .more_inputs = &runs.more_inputs,
    };
    const char *input = command_parse(&command, argc, argv);
    g_autoptr(GError) error = NULL;
    bool is_done = wants_layout
                       ? show_layout(&error)
                       : prepare(input, &error) && (only_checks || write_reports(input, &error));
    report_release(&report);
    report_layout_release(&layout);
    return is_done ? EXIT_DONE : command_fail(error);
}
