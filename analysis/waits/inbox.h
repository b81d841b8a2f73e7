/* A row's incoming messages, which are stored in the order of their posting, as its calls post and
 * complete them. */
#pragma once

#include "analysis/waits/time_heap.h"
#include "formats/message_tree.h"

/* A zeroed one is ready to start, and keeps its memory from one row to the next. */
struct inbox {
    const struct timeline *timeline;
    uint32_t row;
    int64_t from_ns;
    struct record_list tree;
    uint64_t next_leaf;
    size_t next;
    size_t count;
    struct message leaf[MESSAGES_PER_BLOCK];
    struct time_heap open; /* by when they complete, into `slots` */
    VECTOR(struct message) slots;
    VECTOR(uint32_t) free_slots;
};

/* It leaves out what was received before `from_ns`. */
void inbox_start(struct inbox *inbox, const struct timeline *timeline, uint32_t rank, uint32_t row,
                 int64_t from_ns);
void inbox_release(struct inbox *inbox);
bool inbox_load(struct inbox *inbox);

/* Each gives the next message that was posted, or completed, by then. It is valid until the next
 * call of either. */
HOT_INLINE const struct message *inbox_post(struct inbox *inbox, int64_t by_ns)
{
    if ((inbox->next == inbox->count && !inbox_load(inbox)) ||
        inbox->leaf[inbox->next].posted_ns > by_ns)
        return NULL;
    const struct message *message = &inbox->leaf[inbox->next++];
    uint32_t slot = inbox->free_slots.count
                        ? inbox->free_slots.items[--inbox->free_slots.count]
                        : (uint32_t)(VECTOR_ADD(inbox->slots), inbox->slots.count - 1);
    inbox->slots.items[slot] = *message;
    time_heap_push(&inbox->open, (struct timed){message->received_ns, slot});
    return message;
}

HOT_INLINE const struct message *inbox_complete(struct inbox *inbox, int64_t by_ns)
{
    if (!inbox->open.count || inbox->open.items[0].time_ns > by_ns)
        return NULL;
    uint32_t slot = (uint32_t)inbox->open.items[0].what;
    time_heap_pop(&inbox->open);
    *VECTOR_ADD(inbox->free_slots) = slot;
    return &inbox->slots.items[slot];
}
