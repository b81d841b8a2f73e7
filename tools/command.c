#include "tools/command.h"

#include "analysis/keepsakes.h"
#include "formats/draft_file.h"

#include <locale.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

enum {
    QUIET_START_US = 300000,
    PROGRESS_INTERVAL_US = 100000,
};

static bool is_showing_progress;

static void clear_progress(void)
{
    if (is_showing_progress)
        fputs("\r\033[K", stderr);
    is_showing_progress = false;
}

static void print_note(const char *text, void *data)
{
    (void)data;
    clear_progress();
    fprintf(stderr, "%s: %s\n", g_get_prgname(), text);
}

static void print_progress(const char *stage, double fraction, void *data)
{
    (void)data;
    static gint64 next_us;
    gint64 now_us = g_get_monotonic_time();
    next_us = next_us ? next_us : now_us + QUIET_START_US;
    if (!stage) {
        clear_progress();
    } else if (now_us >= next_us && isatty(STDERR_FILENO)) {
        next_us = now_us + PROGRESS_INTERVAL_US;
        is_showing_progress = true;
        fprintf(stderr, "\r%s: %s %d%%\033[K", g_get_prgname(), stage, (int)(100 * fraction));
    }
}

const struct merge_observer command_observer = {print_note, print_progress};

void command_note(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *raw = g_strdup_vprintf(format, arguments), *text = printable_text(raw, -1);
    va_end(arguments);
    print_note(text, NULL);
}

int command_fail(const GError *error)
{
    command_note("%s", error->message);
    return EXIT_COULD_NOT;
}

bool command_use_timeline(const char *input,
                          bool (*use)(const struct timeline *, void *data, GError **), void *data,
                          GError **error)
{
    g_autoptr(Timeline) timeline = merger_open(input, MERGE_IF_NEEDED, &command_observer, error);
    if (timeline && timeline->is_fresh)
        keepsakes_save(timeline, &command_observer);
    if (timeline && use(timeline, data, error))
        return true;
    if (!timeline || timeline_check(timeline, NULL))
        return false;
    g_clear_error(error);
    print_note("the timeline is damaged, so it is built again", NULL);
    g_autoptr(Timeline) rebuilt = merger_open(input, MERGE_ALWAYS, &command_observer, error);
    return rebuilt && use(rebuilt, data, error);
}

/* GLib would dump core when it gets no memory or no thread. */
static void give_up(G_GNUC_UNUSED const char *domain, G_GNUC_UNUSED GLogLevelFlags level,
                    const char *message, G_GNUC_UNUSED void *data)
{
    draft_files_remove();
    const char *place_end = strstr(message, ": ");
    fprintf(stderr, "%s: %s; see `ulimit -a` and the job's limits\n", g_get_prgname(),
            place_end ? place_end + 2 : message);
    _exit(EXIT_COULD_NOT);
}

static bool parse_options(const struct command *command, int *argc, char ***argv,
                          gboolean *wants_version, GError **error)
{
    g_autoptr(GOptionContext) context =
        g_option_context_new(command->input_name    ? command->input_name
                             : command->more_inputs ? "RUN..."
                                                    : "RUN");
    g_option_context_set_summary(context, command->summary);
    g_option_context_set_description(
        context,
        command->input_help
            ? command->input_help
            : "RUN is one recording's folder, or a folder of them such as run/, whose newest is "
              "taken.\n"
              "It may also be a trace in a .prv, .prv.gz or .otf2 file, or a saved prediction.");
    if (command->options)
        g_option_context_add_main_entries(context, command->options, NULL);

    if (command->more_options)
        g_option_context_add_main_entries(context, command->more_options, NULL);
    g_option_context_set_strict_posix(context, command->command_line != NULL);

    /* As file names, the values reach us unconverted in any locale. */
    struct selection_text *selection = command->selection;
    if (selection) {
        const GOptionEntry narrowing[] = {
            {"from", 0, 0, G_OPTION_ARG_FILENAME, &selection->from,
             "Start at this time of the run, such as 1.5s or 200ms", "TIME"},
            {"to", 0, 0, G_OPTION_ARG_FILENAME, &selection->to, "End at this time", "TIME"},
            {"ranks", 0, 0, G_OPTION_ARG_FILENAME, &selection->ranks,
             "Take only these ranks, such as 0-3,8", "LIST"},
            {0},
        };
        g_option_context_add_main_entries(context, narrowing, NULL);
    }
    const GOptionEntry common[] = {
        {"version", 0, 0, G_OPTION_ARG_NONE, wants_version, "Show the version", NULL},
        {0},
    };
    g_option_context_add_main_entries(context, common, NULL);
    return g_option_context_parse(context, argc, argv, error) &&
           (!selection || selection_check_text(selection, error));
}

const char *command_parse(const struct command *command, int argc, char **argv)
{
    g_set_prgname(command->name);
    setlocale(LC_CTYPE, "");
    /* A limit on file size then gives an error instead of a kill. */
    signal(SIGXFSZ, SIG_IGN);
    g_log_set_handler("GLib", G_LOG_LEVEL_ERROR | G_LOG_FLAG_FATAL, give_up, NULL);
    /* Otherwise elfutils would tell a server which binaries the user runs, and wait for it. */
    g_unsetenv("DEBUGINFOD_URLS");

    g_autoptr(GError) error = NULL;
    gboolean wants_version = false;
    if (!parse_options(command, &argc, &argv, &wants_version, &error))
        exit(command_fail(error));
    if (wants_version) {
        printf("%s (Ranktape) " RANKTAPE_VERSION "\n", command->name);
        exit(EXIT_DONE);
    }
    int first = argc > 1 && g_str_equal(argv[1], "--") ? 2 : 1;
    if (command->command_line) {
        argv[argc] = NULL;
        return *(*command->command_line = argv + first);
    }
    if (argc > first + 1 && command->more_inputs) {
        *command->more_inputs = argv + first + 1;
        return argv[first];
    }
    if (argc == first + 1 || (argc == first && command->needs_no_input && *command->needs_no_input))
        return argc > first ? argv[first] : NULL;
    if (command->input_example)
        fail(&error, "name %s (--help says more)", command->input_example);
    else
        fail(&error,
             command->input_name ? "name one binary, as in: %s ./app (--help says more)"
                                 : "name one recording, as in: %s run/ (--help says more)",
             command->name);
    exit(command_fail(error));
}
