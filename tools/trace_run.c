#include "tools/command.h"
#include "tools/own_files.h"
#include "tools/run/doctor.h"
#include "tools/run/study.h"

#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

static char *experiment_path, *result_path;
static gboolean wants_doctor, is_dry;

static const GOptionEntry options[] = {
    {"experiment", 'e', 0, G_OPTION_ARG_FILENAME, &experiment_path,
     "Take the command and any of the options below from this file", "FILE"},
    {"dry-run", 0, 0, G_OPTION_ARG_NONE, &is_dry, "List the runs, and start none", NULL},
    {"doctor", 0, 0, G_OPTION_ARG_NONE, &wants_doctor, "Say what this machine offers", NULL},
    {"save-path", 0, 0, G_OPTION_ARG_FILENAME, &result_path,
     "Write the path of the main recording to this file", "FILE"},
    {0},
};

/* All that it prints goes to standard error, since standard output is the program's. */
static bool run_reporter(GStrvBuilder *options_so_far, const char *layout)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *program = own_file("trace-report", &error);
    if (!program)
        return !command_fail(error);
    g_autoptr(GStrvBuilder) all = g_strv_builder_new();
    g_auto(GStrv) rest = g_strv_builder_end(options_so_far);
    g_strv_builder_add_many(all, program, layout ? "--layout" : NULL, layout, NULL);
    g_strv_builder_addv(all, (const char **)rest);
    g_auto(GStrv) words = g_strv_builder_end(all);
    return !child_run(words, environ, NULL, STDERR_FILENO).status;
}

static bool check_layout(const char *layout)
{
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_add(words, "--check");
    return !layout || run_reporter(words, layout);
}

static bool report(const struct study_results *results, const char *layout, const GPtrArray *paths)
{
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    for (guint at = 0; paths && at < paths->len; at++)
        g_strv_builder_add_many(words, "-o", paths->pdata[at], NULL);
    for (guint at = 0; at < results->troubles->len; at++)
        g_strv_builder_add_many(words, "--note", results->troubles->pdata[at], NULL);
    for (guint at = 0; at < results->recordings->len; at++)
        g_strv_builder_add(words, results->recordings->pdata[at]);
    return run_reporter(words, layout);
}

/* As the user would type it here. */
static char *typed_path(const char *path)
{
    g_autofree char *here = g_get_current_dir(), *prefix = g_strconcat(here, "/", NULL);
    path += g_str_has_prefix(path, prefix) ? strlen(prefix) : 0;
    g_autofree char *plain = printable_text(path, -1);
    return g_regex_match_simple("^\\w[\\w./+-]*$|^/[\\w./+-]*$", plain, 0, 0)
               ? g_steal_pointer(&plain)
               : g_shell_quote(plain);
}

static void conclude(struct experiment *experiment, const struct study_results *results)
{
    const char *recording = results->recordings->pdata[results->recordings->len - 1];
    g_autoptr(GError) error = NULL;
    if (result_path && !g_file_set_contents_full(result_path, recording, -1,
                                                 G_FILE_SET_CONTENTS_NONE, 0666, &error))
        command_fail(error);
    if (!experiment->reports->len)
        g_ptr_array_add(experiment->reports, g_build_filename(recording, "report.html", NULL));
    fputc('\n', stderr);
    if (!report(results, experiment->check ? "check" : "screen", NULL))
        return;
    g_autofree char *typed = typed_path(recording);
    fputc('\n', stderr);
    const char *usual_layout = experiment->check ? "check" : NULL;
    bool is_written = report(results, experiment->layout ? experiment->layout : usual_layout,
                             experiment->reports);
    for (guint at = 0; is_written && at < experiment->reports->len; at++) {
        g_autofree char *path = typed_path(experiment->reports->pdata[at]);
        fprintf(stderr, "Report: %s\n", path);
    }
    fprintf(stderr, "Next:   trace-view %s%s\n", typed,
            experiment->check ? " --page problems" : "");
}

static bool carry_out(char **command, struct ending *ending, GError **error)
{
    CLEANUP(experiment_release) struct experiment experiment = {0};
    CLEANUP(study_results_release) struct study_results results = {0};
    if (!experiment_read(&experiment, experiment_path, command, error))
        return false;
    if (!check_layout(experiment.layout))
        return fail(error, "no run was started");
    if (!study_run(&experiment, is_dry, &results, error))
        return false;
    *ending = results.ending;
    if (results.recordings->len)
        conclude(&experiment, &results);
    return true;
}

int main(int argc, char **argv)
{
    static const gboolean always = true;
    child_note_inheritance();
    char **words = NULL;
    const struct command command = {
        .name = "trace-run",
        .summary = "Runs and records a command, and says where its time goes.",
        .options = options,
        .more_options = experiment_options(),
        .needs_no_input = &always,
        .command_line = &words,
        .input_name = "-- COMMAND...",
        .input_help =
            "As in: trace-run -- mpirun -np 4 ./app. The summary goes to standard error.\n"
            "The exit status is the command's.",
    };
    command_parse(&command, argc, argv);
    g_autoptr(GError) error = NULL;
    struct ending ending = {0};
    if (wants_doctor ? !doctor_report(&error) : !carry_out(words, &ending, &error))
        return command_fail(error);
    ending_pass_on(ending);
}
