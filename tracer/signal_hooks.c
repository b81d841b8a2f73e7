/* Keeps the sampler's signals out of the program's way. A signal whose action the program sets is
 * the program's from then on. The others are never blocked, or sigwait() would return them. */
#include "tracer/backend.h"
#include "tracer/lookup.h"

#include <errno.h>
#include <unistd.h>

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */

static void yield(int number)
{
    const struct backend *backend = recording;
    /* A child of vfork() shares our memory, but not our signals. */
    if (backend && number > 0 &&
        (number == backend->signals->timer || number == backend->signals->overflow) &&
        backend->signals->process == getpid())
        backend->yield_signal(number);
}

EXPORTED int sigaction(int number, const struct sigaction *action, struct sigaction *before)
{
    if (action)
        yield(number);
    return NEXT(sigaction)(number, action, before);
}

EXPORTED sighandler_t signal(int number, sighandler_t handler)
{
    yield(number);
    return NEXT(signal)(number, handler);
}

/* What signal() is in strict ISO C. */
EXPORTED sighandler_t __sysv_signal(int number, sighandler_t handler)
{
    yield(number);
    return NEXT(__sysv_signal)(number, handler);
}

static const sigset_t *without_ours(int how, const sigset_t *set, sigset_t *copy)
{
    const struct backend *backend = recording;
    if (!backend || !set || how == SIG_UNBLOCK)
        return set;
    int ours[] = {backend->signals->timer, backend->signals->overflow};
    *copy = *set;
    for (size_t index = 0; index < sizeof ours / sizeof *ours; index++) {
        if (ours[index])
            sigdelset(copy, ours[index]);
    }
    return copy;
}

EXPORTED int pthread_sigmask(int how, const sigset_t *set, sigset_t *before)
{
    return NEXT(pthread_sigmask)(how, without_ours(how, set, &(sigset_t){0}), before);
}

EXPORTED int sigprocmask(int how, const sigset_t *set, sigset_t *before)
{
    return NEXT(sigprocmask)(how, without_ours(how, set, &(sigset_t){0}), before);
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

/* A signal handler may be the first to call one of these, and must not be the one to look it up. */
__attribute__((constructor)) static void find_real_functions(void)
{
    int saved_errno = errno;
    sigaction(0, NULL, NULL);
    signal(0, SIG_DFL);
    __sysv_signal(0, SIG_DFL);
    pthread_sigmask(SIG_BLOCK, NULL, NULL);
    sigprocmask(SIG_BLOCK, NULL, NULL);
    errno = saved_errno;
}
