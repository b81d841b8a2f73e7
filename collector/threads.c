#include "collector/threads.h"

#include "collector/clock.h"
#include "collector/machine.h"
#include "collector/sample_writer.h"
#include "collector/sampler.h"
#include "collector/shelter.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

/* Under `ulimit -s unlimited`, the main stack is said to reach down to the heap, which then grows
 * into it. */
#define MAX_STACK_BYTES ((size_t)64 << 30)

THREAD_LOCAL struct thread *this_thread;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct thread *running, *ended;
static pthread_key_t end_key;

struct held_threads threads_lock(void)
{
    struct held_threads held = {signals_hold(), errno};
    pthread_mutex_lock(&lock);
    return held;
}

void threads_unlock(const struct held_threads *held)
{
    pthread_mutex_unlock(&lock);
    signals_restore(&held->signals);
    errno = held->saved_errno;
}

/* A forked child shares the mapped areas, and must leave them to its parent. */
static void after_fork_in_child(void)
{
    this_recorder = NULL;
    this_thread = NULL;
    rank_file_disown();
}

static void on_thread_end(void *thread)
{
    (void)thread;
    thread_leave();
}

bool threads_start(void)
{
    int failure = pthread_key_create(&end_key, on_thread_end);
    failure = failure ? failure : pthread_atfork(NULL, NULL, after_fork_in_child);
    if (failure)
        rank_file_stop(failure);
    return !failure;
}

static struct stack_bounds stack_of(pthread_t handle)
{
    pthread_attr_t attributes;
    void *low = NULL;
    size_t size_bytes = 0;
    if (pthread_getattr_np(handle, &attributes) == 0) {
        pthread_attr_getstack(&attributes, &low, &size_bytes);
        pthread_attr_destroy(&attributes);
    }
    uintptr_t high = (uintptr_t)low + size_bytes;
    return (struct stack_bounds){
        size_bytes > MAX_STACK_BYTES ? high - MAX_STACK_BYTES : (uintptr_t)low, high};
}

static struct thread **link_to(pthread_t handle)
{
    struct thread **link = &running;
    while (*link && !pthread_equal((*link)->handle, handle))
        link = &(*link)->next;
    return link;
}

static struct thread *find_or_add(pthread_t handle, pid_t id)
{
    struct thread **link = link_to(handle), *thread = ended;
    if (*link)
        return *link;
    if (thread)
        ended = thread->next;
    else if (!(thread = calloc(1, sizeof *thread)))
        return NULL;
    *thread = (struct thread){NULL, handle, id, .stack = stack_of(handle), .ring = thread->ring};
    sampler_add_thread(thread);
    return *link = thread;
}

void threads_adopt(pthread_t handle, pid_t id)
{
    LOCK_THREADS;
    struct thread *thread = find_or_add(handle, id);
    if (thread)
        sampler_reach_thread(thread, thread_cpu_ns(thread));
}

static void arrive(void *unused)
{
    (void)unused;
    {
        LOCK_THREADS;
        if (!(this_thread = find_or_add(pthread_self(), gettid())))
            return;
        sampler_start_timer(this_thread);
    }
    pthread_setspecific(end_key, this_thread);
    sampler_start_overflows(this_thread);
}

struct thread *thread_arrive(void)
{
    if (!rank_file_is_open())
        return NULL;
    if (!this_thread) {
        shelter_run(arrive, NULL);
        sampler_unblock_signals();
    }
    return this_thread;
}

static void leave(void *unused)
{
    (void)unused;
    if (this_thread) {
        sampler_take_last_counts(this_thread);
        /* When its last set is gone, PAPI puts back the signal's action, over the program's. */
        if (this_thread->id != getpid())
            counter_set_stop(&this_thread->counters);
    }
    LOCK_THREADS;
    struct thread **link = link_to(pthread_self()), *thread = *link;
    this_recorder = NULL;
    this_thread = NULL;
    if (!thread || !rank_file_is_open())
        return;
    sampler_remove_thread(thread);
    samples_drain(thread);
    if (thread->recorder)
        recorder_give_back(thread->recorder);
    *link = thread->next;
    thread->handle = 0;
    thread->next = ended;
    ended = thread;
}

void thread_leave(void)
{
    if (rank_file_is_open())
        shelter_run(leave, NULL);
}

uint64_t thread_cpu_ns(const struct thread *thread)
{
    clockid_t clock;
    return pthread_getcpuclockid(thread->handle, &clock) == 0 ? clock_read_ns(clock) : 0;
}

struct thread *threads_first(void)
{
    return running;
}

struct recorder *thread_give_recorder(struct thread *thread)
{
    if (thread->recorder)
        return thread->recorder;
    thread->recorder = recorder_take();
    if (thread->recorder)
        machine_note_binding(thread->recorder, thread->id);
    return thread->recorder;
}

static bool has_started_recorder(const struct thread *thread)
{
    const struct recorder *recorder = thread->recorder;
    return recorder && recorder->is_started;
}

static void start_recorder(void *own)
{
    struct thread *thread = own;
    LOCK_THREADS;
    if (thread_give_recorder(thread))
        (void)!recorder_start(thread->recorder, thread->stack);
    else
        rank_file_stop(EUSERS);
}

struct recorder *recorder_of_thread(void)
{
    struct thread *thread = thread_arrive();
    if (!thread)
        return NULL;
    if (!has_started_recorder(thread))
        shelter_run(start_recorder, thread);
    return has_started_recorder(thread) ? thread->recorder : NULL;
}
