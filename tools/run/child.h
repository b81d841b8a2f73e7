/* Runs a command as if the user had: with our input, output and signals. */
#pragma once

#include <signal.h>
#include <stdbool.h>

/* Before anything changes the environment or a signal's action. */
void child_note_inheritance(void);
char **child_inherited_environment(void);

struct ending {
    int status;       /* as waitpid() gives it */
    int interruption; /* a signal that asked us to stop meanwhile, or 0 */
    bool has_started;
    double seconds;
};

/* If `id_variable` is set, the child gets its own process id by that name. With `out_fd`, that is
 * its standard output. */
struct ending child_run(char **words, char **environment, const char *id_variable, int out_fd);

/* `exit status 3`, or the signal's name. The caller frees it. */
char *ending_describe(struct ending ending);

/* Ends this process in the same way. */
__attribute__((noreturn)) void ending_pass_on(struct ending ending);
