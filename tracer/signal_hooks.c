/* Keeps the sampler's signals out of the program's way. A signal whose action the program sets is
 * the program's from then on. The others can be neither blocked nor waited for. */
#include "tracer/backend.h"
#include "tracer/lookup.h"

#include <string.h>
#include <sys/signalfd.h>
#include <unistd.h>

FIND_EARLY(sigaction)
FIND_EARLY(signal)
FIND_EARLY(__sysv_signal)
FIND_EARLY(pthread_sigmask)
FIND_EARLY(sigprocmask)
FIND_EARLY(sigwait)
FIND_EARLY(sigwaitinfo)
FIND_EARLY(sigtimedwait)
FIND_EARLY(signalfd)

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
    return real_sigaction()(number, action, before);
}

EXPORTED sighandler_t signal(int number, sighandler_t handler)
{
    yield(number);
    return real_signal()(number, handler);
}

/* What signal() is in strict ISO C. */
EXPORTED sighandler_t __sysv_signal(int number, sighandler_t handler)
{
    yield(number);
    return real___sysv_signal()(number, handler);
}

/* Those that are in `spared` stay. */
static const sigset_t *without_ours_but(const sigset_t *set, const sigset_t *spared, sigset_t *copy)
{
    const struct backend *backend = recording;
    if (!backend || !set)
        return set;
    int ours[] = {backend->signals->timer, backend->signals->overflow};
    *copy = *set;
    for (size_t index = 0; index < sizeof ours / sizeof *ours; index++) {
        if (ours[index] && !(spared && sigismember(spared, ours[index])))
            sigdelset(copy, ours[index]);
    }
    return copy;
}

static const sigset_t *without_ours(const sigset_t *set, sigset_t *copy)
{
    return without_ours_but(set, NULL, copy);
}

/* libunwind is known by its set and not by the caller, which may be a sanitizer. A signal that is
 * blocked already, as in the sampler's own handler, may stay so. */
static const sigset_t *mask_for(int how, const sigset_t *set, sigset_t *copy)
{
    const struct backend *backend = recording;
    if (!backend || !set || how == SIG_UNBLOCK ||
        ((uintptr_t)set >= backend->signals->unwinder_begin &&
         (uintptr_t)set < backend->signals->unwinder_end))
        return set;
    sigset_t blocked = {0};
    if (how == SIG_SETMASK && memcmp(without_ours(set, copy), set, sizeof(uint64_t)) != 0)
        syscall(SYS_rt_sigprocmask, SIG_BLOCK, NULL, &blocked, sizeof(uint64_t));
    return without_ours_but(set, &blocked, copy);
}

EXPORTED int pthread_sigmask(int how, const sigset_t *set, sigset_t *before)
{
    return real_pthread_sigmask()(how, mask_for(how, set, &(sigset_t){0}), before);
}

EXPORTED int sigprocmask(int how, const sigset_t *set, sigset_t *before)
{
    return real_sigprocmask()(how, mask_for(how, set, &(sigset_t){0}), before);
}

/* A thread that was waiting for signals as the recording started has ours blocked, though the
 * kernel showed them as open. */
static int after_wait(int result)
{
    const struct backend *backend = recording;
    if (backend) {
        sigset_t ours = signals_of_sampler(backend->signals);
        pthread_sigmask(SIG_UNBLOCK, &ours, NULL);
    }
    return result;
}

EXPORTED int sigwait(const sigset_t *set, int *number)
{
    return after_wait(real_sigwait()(without_ours(set, &(sigset_t){0}), number));
}

EXPORTED int sigwaitinfo(const sigset_t *set, siginfo_t *cause)
{
    return after_wait(real_sigwaitinfo()(without_ours(set, &(sigset_t){0}), cause));
}

EXPORTED int sigtimedwait(const sigset_t *set, siginfo_t *cause, const struct timespec *limit)
{
    return after_wait(real_sigtimedwait()(without_ours(set, &(sigset_t){0}), cause, limit));
}

EXPORTED int signalfd(int fd, const sigset_t *set, int flags)
{
    return real_signalfd()(fd, without_ours(set, &(sigset_t){0}), flags);
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
