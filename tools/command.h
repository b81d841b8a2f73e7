/* What every command's main() shares: options, messages, progress and exit status. */
#pragma once

#include "analysis/selection.h"
#include "merger/open.h"

enum {
    EXIT_DONE = 0,
    EXIT_FOUND_ERRORS = 1,
    EXIT_COULD_NOT = 2,
};

struct command {
    const char *name;
    const char *summary;
    const GOptionEntry *options;      /* may be NULL */
    struct selection_text *selection; /* when set, adds --from, --to and --ranks */
    const gboolean *needs_no_input;   /* when set, an option that makes the input optional */
    char ***more_inputs;    /* when set, gets any inputs after the first, which end with NULL */
    const char *input_name; /* these two, if the input is not a run */
    const char *input_help;
    const GOptionEntry *more_options;
    char ***command_line;      /* when set, gets all words from the first that is no option */
    const char *input_example; /* what to name, if that is neither a run nor a binary */
};

/* Returns the one input that the user named, which points into `argv`. Exits after --help and
 * --version, and with a message after a wrong option. */
const char *command_parse(const struct command *command, int argc, char **argv);

/* Opens the input and calls `use`. If that meets damage in the timeline, it merges anew and calls
 * `use` once more. */
MUST_USE bool command_use_timeline(const char *input,
                                   bool (*use)(const struct timeline *, void *data, GError **),
                                   void *data, GError **error);

PRINTF_LIKE(1, 2) void command_note(const char *format, ...);

/* Prints the error, and returns EXIT_COULD_NOT. */
int command_fail(const GError *error);

/* Notes go to standard error, and so does the progress of long work if that is a terminal. */
extern const struct merge_observer command_observer;
