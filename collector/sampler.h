/* Takes each thread's call stack as it uses the CPU.
 *
 * PAPI's overflow comes at the interval, but only in user mode. A CPU timer comes at every tick of
 * the kernel, also at the end of a system call, and takes the time that the overflows missed. Where
 * PAPI has nothing, the timer takes it all. Neither interrupts a thread that waits. */
#pragma once

#include "collector/signals.h"
#include "collector/threads.h"

/* Before any thread is taken on. */
void sampler_start(struct sampler_signals *shared);

/* These three need the threads' lock. */
void sampler_add_thread(struct thread *thread);
void sampler_remove_thread(struct thread *thread);
void sampler_stop(void);

/* Needs the lock. For the thread itself, which then has to unblock the signals. */
void sampler_start_timer(struct thread *thread);

/* Needs the lock. Starts another thread's timer if it has none, unless the thread blocks the signal
 * and could find it pending. The time of such a thread becomes samples without a stack. */
void sampler_reach_thread(struct thread *thread, uint64_t cpu_ns);

/* For the thread itself. The last ends its samples. */
void sampler_unblock_signals(void);
void sampler_start_overflows(struct thread *thread);
void sampler_take_last_counts(struct thread *thread);

/* The program is about to set this signal's action, so the sampler does without it. */
void sampler_yield_signal(int signal);

/* Fills in the sample's stack. All that lies inside the tracer, and so inside MPI, is one frame. */
void sample_take_stack(struct sample *sample, const struct thread *thread, struct stack_walk *walk);
