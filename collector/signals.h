/* Keeps the program's signal handlers out of the tracer's locks: one that calls MPI_Abort() would
 * otherwise wait for a lock that its own thread holds. */
#pragma once

#include "formats/compiler.h"

#include <signal.h>
#include <stddef.h>

/* The sampler's signals, or 0. libtrace.so lets nobody block them, and their handlers take no lock.
 */
struct sampler_signals {
    _Atomic int overflow;
    _Atomic int timer;
    pid_t process;
};

static inline sigset_t signals_hold(void)
{
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    return before;
}

static inline void signals_restore(const sigset_t *before)
{
    pthread_sigmask(SIG_SETMASK, before, NULL);
}

/* Until the end of the scope. */
#define HOLD_SIGNALS                                                                               \
    CLEANUP(signals_restore) __attribute__((unused)) sigset_t held_ = signals_hold()
