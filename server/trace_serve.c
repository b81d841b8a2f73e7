/* trace-serve: answers trace-view's questions over standard input and output. */
#include "formats/draft_file.h"
#include "server/dispatcher.h"
#include "server/wire.h"
#include "tools/command.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    static const gboolean always = true;
    const struct command command = {
        .name = "trace-serve",
        .summary = "Answers trace-view, which starts it by itself, here or through ssh.",
        .needs_no_input = &always,
        .input_name = "",
        .input_help = "It reads standard input, writes standard output, and opens no port.",
    };
    if (command_parse(&command, argc, argv) || isatty(STDIN_FILENO)) {
        fputs("trace-serve: trace-view starts this by itself, as in: trace-view host:run/\n",
              stderr);
        return EXIT_COULD_NOT;
    }
    /* A user's script must neither print among the answers nor read the questions. */
    int in_fd = fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0),
        out_fd = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
    if (!freopen("/dev/null", "r", stdin) || dup2(STDERR_FILENO, STDOUT_FILENO) < 0)
        return EXIT_COULD_NOT;
    signal(SIGPIPE, SIG_IGN);
    for (const int *number = (int[]){SIGTERM, SIGHUP, SIGINT, 0}; *number; number++)
        sigaction(*number, &(struct sigaction){.sa_handler = draft_files_abandon}, NULL);
    static const char greeting[] = WIRE_GREETING WIRE_VERSION "\n";
    if (write_whole(out_fd, greeting, strlen(greeting)))
        dispatcher_run(in_fd, out_fd);
    return EXIT_DONE;
}
