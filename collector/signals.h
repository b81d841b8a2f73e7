/* Keeps the program's signal handlers and pthread_cancel() out of the tracer's locks: a handler
 * that calls MPI_Abort() would otherwise wait for a lock that its own thread holds. */
#pragma once

#include "formats/compiler.h"

#include <pthread.h>
#include <signal.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The sampler's signals, or 0. libtrace.so lets nobody block them but libunwind, which
 * does so around the only lock that their handlers take. */
struct sampler_signals {
    _Atomic int overflow;
    _Atomic int timer;
    pid_t process;
    uintptr_t unwinder_begin; /* of its code and data */
    uintptr_t unwinder_end;
};

static inline sigset_t signals_of_sampler(const struct sampler_signals *signals)
{
    int ours[] = {signals->timer, signals->overflow};
    sigset_t set;
    sigemptyset(&set);
    for (size_t index = 0; index < sizeof ours / sizeof *ours; index++) {
        if (ours[index])
            sigaddset(&set, ours[index]);
    }
    return set;
}

static inline int cancellation_hold(void)
{
    int before;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &before);
    return before;
}

static inline void cancellation_restore(const int *before)
{
    pthread_setcancelstate(*before, NULL);
}

struct held_signals {
    uint64_t mask;
    int cancel_state;
};

/* Goes past libtrace.so, and so holds the sampler's signals too. */
static inline struct held_signals signals_hold(void)
{
    struct held_signals before = {.cancel_state = cancellation_hold()};
    sigset_t all;
    sigfillset(&all);
    syscall(SYS_rt_sigprocmask, SIG_BLOCK, &all, &before.mask, sizeof before.mask);
    return before;
}

static inline void signals_restore(const struct held_signals *before)
{
    syscall(SYS_rt_sigprocmask, SIG_SETMASK, &before->mask, NULL, sizeof before->mask);
    cancellation_restore(&before->cancel_state);
}

/* Until the end of the scope. The second includes the first. */
#define HOLD_CANCELLATION                                                                          \
    CLEANUP(cancellation_restore) __attribute__((unused)) int cancel_state_ = cancellation_hold()
#define HOLD_SIGNALS                                                                               \
    CLEANUP(signals_restore) __attribute__((unused)) struct held_signals held_ = signals_hold()
