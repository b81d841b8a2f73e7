/* pthread_create() and thrd_create(), so that the sampler knows every thread of the program's, and
 * none of MPI's. */
#include "collector/sanitizer.h"
#include "tracer/backend.h"
#include "tracer/lookup.h"
#include "tracer/preload.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <threads.h>
#include <unistd.h>

/* A thread that started before the recording. */
struct early_thread {
    struct early_thread *next;
    struct early_thread **link; /* NULL unless it is listed */
    pthread_t handle;
    pid_t id;
};

struct thread_start {
    any_function routine;
    void *argument;
    bool is_helper;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct early_thread *early_threads;
static pthread_key_t end_key;
static bool has_end_key;
static THREAD_LOCAL struct early_thread own_entry;
static THREAD_LOCAL bool is_helper;

void threads_set_starting_mpi(bool is_starting)
{
    is_helper = is_starting;
}

static void on_thread_end(void *unused)
{
    (void)unused;
    pthread_mutex_lock(&lock);
    if (own_entry.link && (*own_entry.link = own_entry.next))
        own_entry.next->link = own_entry.link;
    own_entry.link = NULL;
    pthread_mutex_unlock(&lock);
    if (recording)
        recording->thread_ends();
}

static void forget_parents_threads(void)
{
    lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    early_threads = NULL;
    own_entry.link = NULL;
}

/* False if the recording has started. */
static bool list_own_thread(void)
{
    pthread_mutex_lock(&lock);
    bool is_early = !recording;
    if (is_early && has_end_key && pthread_setspecific(end_key, &own_entry) == 0) {
        own_entry = (struct early_thread){early_threads, &early_threads, pthread_self(), gettid()};
        if (early_threads)
            early_threads->link = &own_entry.next;
        early_threads = &own_entry;
    }
    pthread_mutex_unlock(&lock);
    return is_early;
}

/* The first to make a thread is the main thread, which need not be the one to start MPI. */
static void set_up(void)
{
    has_end_key = pthread_key_create(&end_key, on_thread_end) == 0 &&
                  pthread_atfork(NULL, NULL, forget_parents_threads) == 0;
    list_own_thread();
}

void threads_hand_over(void)
{
    pthread_mutex_lock(&lock);
    for (const struct early_thread *thread = early_threads; thread; thread = thread->next)
        recording->adopt_thread(thread->handle, thread->id);
    pthread_mutex_unlock(&lock);
}

static struct thread_start *prepare_start(any_function routine, void *argument)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, set_up);
    struct thread_start *start = malloc(sizeof *start);
    if (start)
        *start = (struct thread_start){routine, argument,
                                       is_helper || (recording && recording->is_in_call())};
    return start;
}

static struct thread_start begin_thread(struct thread_start *allocated)
{
    struct thread_start start = *allocated;
    free(allocated);
    is_helper = start.is_helper;
    if (!is_helper && !list_own_thread())
        recording->thread_begins();
    return start;
}

static void *run_thread(void *allocated)
{
    struct thread_start start = begin_thread(allocated);
    return ((void *(*)(void *))start.routine)(start.argument);
}

static int run_c11_thread(void *allocated)
{
    struct thread_start start = begin_thread(allocated);
    return ((thrd_start_t)start.routine)(start.argument);
}

static bool is_under_helgrind;

__attribute__((constructor)) static void look_for_helgrind(void)
{
    const char *preloaded = getenv("LD_PRELOAD");
    is_under_helgrind = preloaded && strstr(preloaded, "vgpreload_helgrind");
}

FIND_EARLY(pthread_create)
FIND_EARLY(thrd_create)

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */

EXPORTED int pthread_create(pthread_t *handle, const pthread_attr_t *attributes,
                            void *(*routine)(void *), void *argument)
{
    /* There a thread becomes known only by its first call. ThreadSanitizer crashes if our code runs
     * on a thread before its own, and our locks would order the threads, which hides races. */
    if (is_under_thread_sanitizer() || is_under_helgrind)
        return real_pthread_create()(handle, attributes, routine, argument);
    struct thread_start *start = prepare_start((any_function)routine, argument);
    int failure = start ? real_pthread_create()(handle, attributes, run_thread, start) : EAGAIN;
    if (failure)
        free(start);
    return failure;
}

EXPORTED int thrd_create(thrd_t *handle, thrd_start_t routine, void *argument)
{
    struct thread_start *start = prepare_start((any_function)routine, argument);
    int result = start ? real_thrd_create()(handle, run_c11_thread, start) : thrd_nomem;
    if (result != thrd_success)
        free(start);
    return result;
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
