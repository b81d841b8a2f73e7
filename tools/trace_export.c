#include "analysis/export/export.h"
#include "formats/error.h"
#include "tools/command.h"

static char *output_path;
static struct selection_text narrowing;

static const GOptionEntry options[] = {
    {"output", 'o', 0, G_OPTION_ARG_FILENAME, &output_path,
     "The trace to write: .prv, .prv.gz, .otf2 or .pftrace", "FILE"},
    {0},
};

static bool write_trace(const struct timeline *timeline, void *exporter, GError **error)
{
    CLEANUP(selection_release) struct selection selection = {0};
    return selection_parse(&selection, &narrowing, timeline, error) &&
           export_write(exporter, timeline, &selection, output_path, &command_observer, error);
}

static bool export(const char *input, GError **error)
{
    if (!output_path)
        return fail(error, "name the trace to write, as in: trace-export run/ -o out.prv");
    const struct exporter *exporter = exporter_for(output_path, error);
    return exporter && export_check(exporter, input, output_path, error) &&
           command_use_timeline(input, write_trace, (void *)exporter, error);
}

int main(int argc, char **argv)
{
    const struct command command = {
        .name = "trace-export",
        .summary = "Writes a recording, or a part of it, for Paraver, an OTF2 tool or Perfetto.",
        .options = options,
        .selection = &narrowing,
    };
    const char *input = command_parse(&command, argc, argv);
    g_autoptr(GError) error = NULL;
    return export(input, &error) ? EXIT_DONE : command_fail(error);
}
