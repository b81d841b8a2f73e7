#include "tools/run/child.h"

#include "formats/file_io.h"
#include "tools/command.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    EXIT_NOT_RUNNABLE = 126,
    EXIT_NOT_FOUND = 127,
};

static const int changed_signals[] = {SIGXFSZ, SIGCHLD, SIGPIPE};
static struct sigaction inherited_actions[G_N_ELEMENTS(changed_signals)];
static GStrv inherited_environment;

void child_note_inheritance(void)
{
    inherited_environment = g_get_environ();
    for (size_t at = 0; at < G_N_ELEMENTS(changed_signals); at++)
        sigaction(changed_signals[at], NULL, &inherited_actions[at]);
    signal(SIGCHLD, SIG_DFL);
}

char **child_inherited_environment(void)
{
    return inherited_environment;
}

static sigset_t signals_to_pass(void)
{
    static const int numbers[] = {SIGINT,  SIGTERM, SIGHUP,  SIGQUIT,
                                  SIGUSR1, SIGUSR2, SIGALRM, SIGCHLD};
    sigset_t set;
    sigemptyset(&set);
    for (size_t at = 0; at < G_N_ELEMENTS(numbers); at++) {
        struct sigaction action;
        if (sigaction(numbers[at], NULL, &action) == 0 && action.sa_handler != SIG_IGN)
            sigaddset(&set, numbers[at]);
    }
    return set;
}

static void wait_for(pid_t child, const sigset_t *passed, struct ending *ending)
{
    while (waitpid(child, &ending->status, WNOHANG) == 0) {
        siginfo_t cause;
        int number = sigwaitinfo(passed, &cause);
        if (number < 0 || number == SIGCHLD)
            continue;
        /* A terminal has sent its signal to the child as well, but a hang-up only to its leader. */
        bool is_ours_alone =
            cause.si_code != SI_KERNEL || (number == SIGHUP && getsid(0) == getpid());
        if (is_ours_alone && cause.si_pid != child)
            kill(child, number);
        if (number != SIGUSR1 && number != SIGUSR2 && number != SIGALRM)
            ending->interruption = number;
    }
    /* One that came with the child's end must not take the summary away. */
    for (int number; (number = sigtimedwait(passed, NULL, &(struct timespec){0})) > 0;)
        ending->interruption = number == SIGCHLD ? ending->interruption : number;
}

struct ending child_run(char **words, char **environment, const char *id_variable, int out_fd)
{
    g_auto(GStrv) own = g_strdupv(environment);
    own = id_variable ? g_environ_setenv(own, id_variable, "0000000000", true) : own;
    sigset_t passed = signals_to_pass(), old_mask;
    int failure = 0, pipe_fds[2] = {-1, -1};
    int64_t start_us = g_get_monotonic_time();
    pthread_sigmask(SIG_BLOCK, &passed, &old_mask);
    pid_t child = pipe2(pipe_fds, O_CLOEXEC) == 0 ? fork() : -1;
    if (!child) {
        if (id_variable)
            snprintf((char *)g_environ_getenv(own, id_variable), sizeof "0000000000", "%u",
                     (unsigned)getpid());
        for (size_t at = 0; at < G_N_ELEMENTS(changed_signals); at++)
            sigaction(changed_signals[at], &inherited_actions[at], NULL);
        sigprocmask(SIG_SETMASK, &old_mask, NULL);
        prctl(PR_SET_PDEATHSIG, SIGTERM);
        if (!out_fd || dup2(out_fd, STDOUT_FILENO) >= 0)
            execvpe(words[0], words, own);
        _exit(write(pipe_fds[1], &errno, sizeof errno) < 0);
    }
    failure = child < 0 ? errno : 0;
    close_fd(&pipe_fds[1]);
    struct ending ending = {.has_started =
                                child > 0 && read(pipe_fds[0], &failure, sizeof failure) <= 0};
    close_fd(&pipe_fds[0]);
    if (child > 0)
        wait_for(child, &passed, &ending);
    pthread_sigmask(SIG_SETMASK, &old_mask, NULL);
    ending.seconds = (double)(g_get_monotonic_time() - start_us) / 1e6;
    if (!ending.has_started) {
        command_note("%s: %s", words[0], g_strerror(failure));
        ending.status = W_EXITCODE(failure == ENOENT ? EXIT_NOT_FOUND : EXIT_NOT_RUNNABLE, 0);
    }
    return ending;
}

char *ending_describe(struct ending ending)
{
    return WIFSIGNALED(ending.status)
               ? g_strdup_printf("signal %d (%s)", WTERMSIG(ending.status),
                                 g_strsignal(WTERMSIG(ending.status)))
               : g_strdup_printf("exit status %d", WEXITSTATUS(ending.status));
}

void ending_pass_on(struct ending ending)
{
    if (WIFSIGNALED(ending.status)) {
        /* A core of ours would replace the program's. */
        prctl(PR_SET_DUMPABLE, 0);
        signal(WTERMSIG(ending.status), SIG_DFL);
        raise(WTERMSIG(ending.status));
        exit(128 + WTERMSIG(ending.status));
    }
    exit(WEXITSTATUS(ending.status));
}
