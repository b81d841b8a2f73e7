#include "merger/send_queues.h"

void send_queues_hold(struct send_queues *queues, struct send_pool *pool, struct send_end send)
{
    int64_t slot = pool->first_free;
    if (slot) {
        pool->first_free = pool->slots.items[slot - 1].next;
    } else {
        VECTOR_ADD(pool->slots);
        slot = (int64_t)pool->slots.count;
    }
    pool->slots.items[slot - 1] = (struct waiting_send){send};

    struct int_map_entry *list =
        int_map_get(&queues->waiting, channel_of(send.communicator, send.tag));
    if (list->first)
        pool->slots.items[list->second - 1].next = slot;
    else
        list->first = slot;
    list->second = slot;
}

static struct send_end unlink_first(struct send_pool *pool, struct int_map_entry *list)
{
    int64_t slot = list->first;
    struct waiting_send *first = &pool->slots.items[slot - 1];
    list->first = first->next;
    first->next = pool->first_free;
    pool->first_free = slot;
    return first->send;
}

struct send_end send_queues_pop(struct send_queues *queues, struct send_pool *pool,
                                struct int_map_entry *list)
{
    struct send_end send = unlink_first(pool, list);
    if (!list->first)
        int_map_remove(&queues->waiting, list);
    return send;
}

void send_queues_drain(struct send_queues *queues, struct send_pool *pool,
                       const struct bucket_pieces *bucket,
                       void (*visit)(struct send_end send, void *data), void *data)
{
    for (struct int_map_entry *list = NULL; (list = int_map_next(&queues->waiting, list));) {
        while (list->first)
            visit(unlink_first(pool, list), data);
    }
    while (piece_reader_has_more(&queues->reader, bucket))
        visit(send_end_take(&queues->reader), data);
    int_map_release(&queues->waiting);
    g_free(queues->reader.buffer.items);
}
