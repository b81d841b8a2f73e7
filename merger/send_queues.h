/* One sender's messages to one receiver, handed out by communicator and tag in the order sent. It
 * reads on only as far as a receive needs, so it holds about the messages that were in flight. */
#pragma once

#include "merger/endpoints.h"

struct waiting_send {
    struct send_end send;
    int64_t next; /* from 1, within the pool */
};

/* Shared by all senders of a receiver. Starts zeroed. */
struct send_pool {
    VECTOR(struct waiting_send) slots;
    int64_t first_free;
};

struct send_queues {
    struct piece_reader reader;
    struct int_map waiting; /* by channel, to the first and the last of a list */
    int64_t read_to_ns;
};

HOT_INLINE uint64_t channel_of(uint32_t communicator, uint32_t tag)
{
    return (uint64_t)communicator << 32 | tag;
}

void send_queues_hold(struct send_queues *queues, struct send_pool *pool, struct send_end send);
struct send_end send_queues_pop(struct send_queues *queues, struct send_pool *pool,
                                struct int_map_entry *list);

/* Takes the channel's next send, unless it started after `latest_ns`. */
HOT_INLINE bool send_queues_take(struct send_queues *queues, struct send_pool *pool,
                                 const struct bucket_pieces *bucket, uint64_t channel,
                                 int64_t latest_ns, struct send_end *send)
{
    struct int_map_entry *list = int_map_find(&queues->waiting, channel);
    if (list) {
        if (pool->slots.items[list->first - 1].send.sent_ns > latest_ns)
            return false;
        *send = send_queues_pop(queues, pool, list);
        return true;
    }
    while (queues->read_to_ns <= latest_ns && piece_reader_has_more(&queues->reader, bucket)) {
        *send = send_end_take(&queues->reader);
        queues->read_to_ns = send->sent_ns;
        if (channel_of(send->communicator, send->tag) == channel && send->sent_ns <= latest_ns)
            return true;
        send_queues_hold(queues, pool, *send);
    }
    return false;
}

/* Calls `visit` with every send that was never taken, and releases the queues. */
void send_queues_drain(struct send_queues *queues, struct send_pool *pool,
                       const struct bucket_pieces *bucket,
                       void (*visit)(struct send_end send, void *data), void *data);
