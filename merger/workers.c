#include "merger/workers.h"

#include <glib.h>
#include <sched.h>

enum {
    MAX_WORKERS = 256,
};

struct job {
    struct tasks tasks;
    void (*work)(struct tasks *tasks, void *data);
    void *data;
};

size_t workers_count(void)
{
    /* Unlike the number of cores online, this follows a batch system's limits. */
    cpu_set_t allowed;
    size_t count = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? (size_t)CPU_COUNT(&allowed)
                                                                       : g_get_num_processors();
    return CLAMP(count, 1, MAX_WORKERS);
}

static void *run(void *data)
{
    struct job *job = data;
    job->work(&job->tasks, job->data);
    return NULL;
}

void workers_run(size_t task_count, void (*work)(struct tasks *tasks, void *data), void *data)
{
    struct job job = {.tasks.count = task_count, .work = work, .data = data};
    GThread *threads[MAX_WORKERS];
    size_t thread_count = 0, wanted = MIN(workers_count(), task_count);
    while (thread_count + 1 < wanted &&
           (threads[thread_count] = g_thread_try_new("worker", run, &job, NULL)))
        thread_count++;
    run(&job);
    while (thread_count)
        g_thread_join(threads[--thread_count]);
}
