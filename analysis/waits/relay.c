#include "analysis/waits/relay.h"

#include "merger/workers.h"

enum {
    SPARE_BATCHES = 3,
};

/* A batch that is not full is the last. */
static void *listen(void *data)
{
    struct relay *relay = data;
    for (bool has_more = true; has_more;) {
        struct wait_batch *batch = g_async_queue_pop(relay->full);
        has_more = batch->count == WAITS_PER_BATCH;
        relay->listener.take_waits(relay->listener.data, batch->waits, batch->count);
        g_async_queue_push(relay->empty, batch);
    }
    return NULL;
}

void relay_start(struct relay *relay, struct sweep_listener listener)
{
    *relay = (struct relay){listener, g_new(struct wait_batch, 1), g_async_queue_new(),
                            g_async_queue_new_full(g_free)};
    relay->batch->count = 0;
}

void relay_pass_on(struct relay *relay)
{
    if (!relay->thread && relay->batch->count == WAITS_PER_BATCH && workers_count() > 1) {
        relay->thread = g_thread_try_new("waits", listen, relay, NULL);
        for (int index = 0; relay->thread && index < SPARE_BATCHES; index++)
            g_async_queue_push(relay->empty, g_new(struct wait_batch, 1));
    }
    if (relay->thread) {
        g_async_queue_push(relay->full, relay->batch);
        relay->batch = g_async_queue_pop(relay->empty);
    } else if (relay->batch->count) {
        relay->listener.take_waits(relay->listener.data, relay->batch->waits, relay->batch->count);
    }
    relay->batch->count = 0;
}

void relay_finish(struct relay *relay)
{
    relay_pass_on(relay);
    if (relay->thread)
        g_thread_join(relay->thread);
    g_free(relay->batch);
    g_async_queue_unref(relay->full);
    g_async_queue_unref(relay->empty);
}
