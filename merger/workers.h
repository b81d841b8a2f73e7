/* Spreads numbered tasks over the cores that this process may use. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>

struct tasks {
    atomic_size_t next;
    size_t count;
};

/* Hands out the tasks in order. */
static inline bool tasks_next(struct tasks *tasks, size_t *task)
{
    *task = tasks->next++;
    return *task < tasks->count;
}

size_t workers_count(void);

/* Calls `work` once on each of some threads, this one included, and waits for them all. */
void workers_run(size_t task_count, void (*work)(struct tasks *tasks, void *data), void *data);
