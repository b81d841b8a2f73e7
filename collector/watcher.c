#include "collector/watcher.h"

#include "collector/awake_threads.h"
#include "collector/clock.h"
#include "collector/definitions.h"
#include "collector/machine.h"
#include "collector/off_cpu.h"
#include "collector/pause.h"
#include "collector/sample_writer.h"
#include "collector/sampler.h"
#include "collector/shelter.h"

#include <semaphore.h>

enum {
    NS_PER_S = 1000000000,
    ROUNDS_PER_SURVEY = NS_PER_S / WATCH_PERIOD_NS,
    MAX_FORK_WAIT_NS = 250000000,
};

static pthread_t watcher;
static sem_t stop_request;
static bool is_running;
static pthread_mutex_t round_lock = PTHREAD_MUTEX_INITIALIZER;
static THREAD_LOCAL bool is_holding_over_fork;

static struct timespec deadline_in(uint64_t wait_ns)
{
    uint64_t until_ns = clock_monotonic_ns() + wait_ns;
    return (struct timespec){(time_t)(until_ns / NS_PER_S), (long)(until_ns % NS_PER_S)};
}

/* The watcher must not be inside the loader or libunwind, whose locks the child would never get
 * back. The wait has an end, since the watcher may be waiting for this very thread to leave the
 * loader. */
static void before_fork(void)
{
    struct timespec until = deadline_in(MAX_FORK_WAIT_NS);
    is_holding_over_fork =
        rank_file_is_open() && pthread_mutex_clocklock(&round_lock, CLOCK_MONOTONIC, &until) == 0;
}

static void after_fork(void)
{
    if (is_holding_over_fork)
        pthread_mutex_unlock(&round_lock);
}

static void drain_all(void *unused)
{
    (void)unused;
    LOCK_THREADS;
    for (struct thread *thread = threads_first(); thread; thread = thread->next)
        samples_drain(thread);
}

void watcher_store_samples(void)
{
    modules_refresh();
    shelter_run(drain_all, NULL);
}

/* They go to the first thread, without a stack. */
static void read_node_counters(void)
{
    static int64_t before[MAX_COUNTERS];
    int64_t counts[MAX_COUNTERS] = {0};
    bool is_read = counters_of_node(0) != NULL;
    for (unsigned index = 0; is_read && counters_of_node(index); index++)
        is_read = counter_set_read(counters_of_node(index), counts);
    if (!is_read)
        return;
    struct sample sample = {clock_now(), .call = NOT_IN_TRACER};
    for (uint32_t index = 0; index < counters_count(); index++) {
        sample.counts[index] = counts[index] - before[index];
        before[index] = counts[index];
    }
    LOCK_THREADS;
    if (threads_first() && !pause_is_on())
        samples_add(threads_first(), SAMPLE_ON_CPU, &sample);
}

static void look_at(struct thread *thread)
{
    struct thread_waiting *own = &thread->waiting;
    uint64_t now_ns = clock_monotonic_ns(), cpu_ns = thread_cpu_ns(thread);
    if (cpu_ns < own->seen_cpu_ns)
        return;
    uint64_t used_ns = cpu_ns - own->seen_cpu_ns;
    sampler_reach_thread(thread, cpu_ns);
    if (own->seen_ns)
        off_cpu_look(thread, now_ns - own->seen_ns, used_ns);
    own->still_rounds = used_ns ? 0 : own->still_rounds + 1;
    own->seen_ns = now_ns;
    own->seen_cpu_ns = cpu_ns;
}

static void look_at_threads(bool surveys)
{
    LOCK_THREADS;
    for (struct thread *thread = threads_first(); thread; thread = thread->next) {
        look_at(thread);
        if (surveys && thread->recorder)
            machine_note_binding(thread->recorder, thread->id);
    }
    awake_threads_note();
    if (surveys)
        machine_note_memory();
}

/* True if it is to stop. */
static bool sleep_one_period(void)
{
    struct timespec until = deadline_in(WATCH_PERIOD_NS);
    return sem_clockwait(&stop_request, CLOCK_MONOTONIC, &until) == 0;
}

/* ThreadSanitizer cannot see the loader's locks, and its false report of this thread can deadlock
 * with a dlclose(). These cover writes too. */
extern void AnnotateIgnoreReadsBegin(const char *file, int line) __attribute__((weak));
extern void AnnotateIgnoreReadsEnd(const char *file, int line) __attribute__((weak));

#ifdef __SANITIZE_THREAD__
static const bool is_checked_itself = true;
#else
static const bool is_checked_itself = false;
#endif

static void *watch(void *unused)
{
    bool is_last = false;
    if (AnnotateIgnoreReadsBegin && !is_checked_itself)
        AnnotateIgnoreReadsBegin(__FILE__, __LINE__);
    for (uint64_t round = 0; rank_file_is_open(); round++) {
        definitions_beat(clock_now());
        pthread_mutex_lock(&round_lock);
        watcher_store_samples();
        read_node_counters();
        look_at_threads(is_last || round % ROUNDS_PER_SURVEY == 0);
        pthread_mutex_unlock(&round_lock);
        if (is_last)
            break;
        is_last = sleep_one_period();
    }
    if (AnnotateIgnoreReadsEnd && !is_checked_itself)
        AnnotateIgnoreReadsEnd(__FILE__, __LINE__);
    return unused;
}

void watcher_start(void)
{
    /* The thread inherits the mask, and so takes none of the program's signals. */
    HOLD_SIGNALS;
    is_running = pthread_atfork(before_fork, after_fork, after_fork) == 0 &&
                 sem_init(&stop_request, 0, 0) == 0 &&
                 pthread_create(&watcher, NULL, watch, NULL) == 0;
    if (is_running)
        pthread_setname_np(watcher, "ranktape");
}

void watcher_stop(void)
{
    if (is_running && sem_post(&stop_request) == 0)
        pthread_join(watcher, NULL);
    is_running = false;
}
