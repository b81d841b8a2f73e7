/* Hands a sweep's waits to a second thread, in batches and in order. */
#pragma once

#include "analysis/waits/sweep.h"

enum {
    WAITS_PER_BATCH = 8192,
};

struct wait_batch {
    size_t count;
    struct wait waits[WAITS_PER_BATCH];
};

struct relay {
    struct sweep_listener listener;
    struct wait_batch *batch;
    GAsyncQueue *full;
    GAsyncQueue *empty;
    GThread *thread; /* NULL until there is a second batch, and on one core */
};

void relay_start(struct relay *relay, struct sweep_listener listener);
void relay_pass_on(struct relay *relay);

/* Returns once the listener has had all. */
void relay_finish(struct relay *relay);

HOT_INLINE void relay_add(struct relay *relay, struct wait wait)
{
    relay->batch->waits[relay->batch->count++] = wait;
    if (UNLIKELY(relay->batch->count == WAITS_PER_BATCH))
        relay_pass_on(relay);
}
