#include "merger/receive_queue.h"

enum {
    FIRST_CAPACITY = 64,
    ALWAYS_HELD_RECEIVES = 1 << 14,
    HELD_PER_OPEN_RECEIVE = 16,
};

void receive_queue_start(struct receive_queue *queue, uint32_t rank)
{
    queue->waiting_since_ns = 0;
    queue->rank = rank;
    queue->in_order.source = SOURCE_RECEIVES;
    queue->late_outbox.source = SOURCE_LATE_RECEIVES;
    queue->unmatched_count = 0;
    queue->ambiguous_count = 0;
}

HOT_INLINE struct posted_receive *ring_slot(const struct receive_queue *queue, uint64_t number)
{
    return &queue->ring[number & (queue->capacity - 1)];
}

HOT_INLINE void pass_on_finished(struct receive_queue *queue)
{
    for (; queue->head != queue->tail; queue->head++) {
        const struct receive_end *end = &ring_slot(queue, queue->head)->end;
        if (end->state == RECEIVE_OPEN)
            return;
        if (end->state != RECEIVE_NOTHING)
            receive_end_put(&queue->in_order, queue->rank, end);
    }
}

static void set_head_aside(struct receive_queue *queue)
{
    struct posted_receive *head = ring_slot(queue, queue->head);
    int_map_get(&queue->late_by_number, queue->head)->first = (int64_t)queue->late.count;
    *VECTOR_ADD(queue->late) = *head;
    head->end.state = RECEIVE_LATE;
    pass_on_finished(queue);
}

RARE static void make_room(struct receive_queue *queue)
{
    if (queue->capacity >= ALWAYS_HELD_RECEIVES + HELD_PER_OPEN_RECEIVE * queue->open_count) {
        set_head_aside(queue);
        return;
    }
    struct receive_queue old = *queue;
    queue->capacity = MAX(2 * old.capacity, FIRST_CAPACITY);
    queue->ring = g_new(struct posted_receive, queue->capacity);
    for (uint64_t number = old.head; number != old.tail; number++)
        *ring_slot(queue, number) = *ring_slot(&old, number);
    g_free(old.ring);
}

HOT_INLINE struct posted_receive *add(struct receive_queue *queue)
{
    if (UNLIKELY(queue->tail - queue->head == queue->capacity))
        make_room(queue);
    return ring_slot(queue, queue->tail++);
}

uint64_t receive_queue_post(struct receive_queue *queue,
                            const struct communicator_view *communicator,
                            const struct recorded_transfer *posted, uint32_t thread,
                            int64_t time_ns)
{
    *add(queue) = (struct posted_receive){
        .end.state = RECEIVE_OPEN,
        .end.thread = thread,
        .end.communicator = communicator->id,
        .end.tag = (uint32_t)posted->tag,
        .end.sender = (uint32_t)world_rank_of(communicator, posted->peer),
        .end.size_bytes = posted->size_bytes,
        .end.posted_ns = time_ns,
        .end.received_ns = time_ns,
        .communicator = communicator,
        .is_wildcard = posted->peer == PEER_ANY || posted->tag == TAG_ANY,
    };
    queue->open_count++;
    return queue->tail - 1;
}

HOT_INLINE struct posted_receive *find_open(struct receive_queue *queue, uint64_t number)
{
    return LIKELY(number >= queue->head)
               ? ring_slot(queue, number)
               : &queue->late.items[int_map_get(&queue->late_by_number, number)->first];
}

void receive_queue_set_communicator(struct receive_queue *queue, uint64_t number,
                                    const struct communicator_view *communicator)
{
    struct posted_receive *receive = find_open(queue, number);
    receive->communicator = communicator;
    receive->end.communicator = communicator->id;
}

void receive_queue_complete(struct receive_queue *queue, uint64_t number, enum outcome outcome,
                            const struct recorded_result *result, uint32_t thread, int64_t time_ns)
{
    struct posted_receive *receive = find_open(queue, number);
    struct receive_end *end = &receive->end;
    if (result->got != GOT_AS_POSTED)
        end->size_bytes = result->transfer.size_bytes;
    if (result->got == GOT_ALL) {
        end->sender = (uint32_t)world_rank_of(receive->communicator, result->transfer.peer);
        end->tag = (uint32_t)result->transfer.tag;
    }
    end->thread = thread;
    end->posted_ns = MAX(end->posted_ns, queue->waiting_since_ns);
    end->received_ns = time_ns;
    end->state = outcome == OUTCOME_FREED ? RECEIVE_FREED : RECEIVE_COMPLETED;

    if (UNLIKELY(outcome == OUTCOME_CANCELLED)) {
        end->state = RECEIVE_NOTHING;
    } else if (UNLIKELY(receive->is_wildcard && result->got != GOT_ALL)) {
        end->state = RECEIVE_NOTHING;
        queue->ambiguous_count++;
    } else if (UNLIKELY((int32_t)end->sender < 0)) {
        end->state = RECEIVE_NOTHING;
        queue->unmatched_count += (int32_t)end->sender != PEER_NONE;
    }
    queue->open_count--;
    if (number == queue->head)
        pass_on_finished(queue);
}

void receive_queue_note_loss(struct receive_queue *queue, int64_t time_ns)
{
    *add(queue) = (struct posted_receive){
        .end = {.state = RECEIVE_LOSS, .posted_ns = time_ns, .received_ns = time_ns}};
    pass_on_finished(queue);
}

static void pass_on_as_it_is(struct receive_queue *queue, struct outbox *outbox,
                             struct posted_receive *receive)
{
    if (receive->end.state == RECEIVE_OPEN &&
        (receive->is_wildcard || (int32_t)receive->end.sender < 0))
        receive->end.state = RECEIVE_NOTHING;
    receive_end_put(outbox, queue->rank, &receive->end);
}

void receive_queue_finish(struct receive_queue *queue)
{
    for (; queue->head != queue->tail; queue->head++)
        pass_on_as_it_is(queue, &queue->in_order, ring_slot(queue, queue->head));
    for (size_t index = 0; index < queue->late.count; index++)
        pass_on_as_it_is(queue, &queue->late_outbox, &queue->late.items[index]);
    outbox_flush(&queue->in_order);
    outbox_flush(&queue->late_outbox);
    queue->late.count = 0;
    queue->open_count = 0;
    int_map_clear(&queue->late_by_number);
}

void receive_queue_release(struct receive_queue *queue)
{
    outbox_release(&queue->in_order);
    outbox_release(&queue->late_outbox);
    int_map_release(&queue->late_by_number);
    g_free(queue->ring);
    g_free(queue->late.items);
}
