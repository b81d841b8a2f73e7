/* The program's threads. One gets a recorder, and so a row, when it first has something to record.
 */
#pragma once

#include "collector/counters.h"
#include "collector/recorder.h"
#include "collector/sample_ring.h"
#include "collector/signals.h"

#include <pthread.h>

/* Only the thread's own signal handlers change this while it is sampled. */
struct thread_sampling {
    timer_t timer;
    atomic_bool is_busy;
    bool has_timer;
    bool has_overflows;
    uint64_t charged_cpu_ns; /* the thread's CPU time up to which samples account for it */
    uint64_t system_ns;      /* of that, what waits for a sample taken in the kernel */
    uint64_t tick_cpu_ns;
    uint64_t tick_user_ns;
    uint64_t silent_user_ns; /* since the last overflow */
    uint64_t looked_cpu_ns;  /* when its signal mask was last read */
    uint64_t blocked_ns;     /* used while the timer's signal could not reach it */
    int64_t counts[MAX_COUNTERS];
};

/* Only the watcher uses this. */
struct thread_waiting {
    uint64_t seen_ns; /* in the last round */
    uint64_t seen_cpu_ns;
    uint64_t owed_ns;
    bool is_waiting;
    struct sample last;
    uint64_t still_rounds; /* for which its CPU time has not changed */
    bool is_parked;
};

/* Never freed, so that a late signal finds one. */
struct thread {
    struct thread *next;
    pthread_t handle;
    pid_t id;
    struct stack_bounds stack;
    struct recorder *_Atomic recorder;
    struct counter_set counters;
    int64_t call_counts[MAX_COUNTERS]; /* as read at the end of its last call */
    uint64_t counted_pause_count;
    struct thread_sampling sampling;
    struct thread_waiting waiting;
    struct sample_ring ring;
};

extern THREAD_LOCAL struct thread *this_thread __attribute__((visibility("hidden")));

MUST_USE bool threads_start(void);

/* Takes on a thread that ran before the recording did. */
void threads_adopt(pthread_t handle, pid_t id);

/* Takes on this thread unless that has been done. NULL if nothing can be recorded. */
struct thread *thread_arrive(void);
void thread_leave(void);

/* NULL if nothing can be recorded. */
struct recorder *recorder_of_thread(void);

/* The lock guards the list, the pool of recorders and the stream of samples. Who holds it must
 * not ask the loader, since a thread inside dl_iterate_phdr() may be waiting for it. */
struct held_threads {
    struct held_signals signals;
    int saved_errno;
};
struct held_threads threads_lock(void);
void threads_unlock(const struct held_threads *held);
#define LOCK_THREADS                                                                               \
    CLEANUP(threads_unlock) __attribute__((unused)) struct held_threads threads_ = threads_lock()

/* The CPU time that any thread has used, or 0 if it is gone. */
uint64_t thread_cpu_ns(const struct thread *thread);

/* These two need the lock. The second gives NULL once every row is taken. */
struct thread *threads_first(void);
struct recorder *thread_give_recorder(struct thread *thread);
