/* A row's incoming messages, which are stored in the order of their posting, as its calls post and
 * complete them. */
#pragma once

#include "analysis/waits/time_heap.h"
#include "formats/message_tree.h"

/* A zeroed one is ready to start, and keeps its memory from one row to the next. */
struct receives {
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
void receives_start(struct receives *receives, const struct timeline *timeline, uint32_t rank,
                    uint32_t row, int64_t from_ns);
void receives_release(struct receives *receives);
bool receives_load(struct receives *receives);

/* The first message from that rank with that tag among the next few to be posted, or NULL. */
const struct message *receives_find_next(struct receives *receives, int64_t rank, int64_t tag);

/* Each gives the next message that was posted, or completed, by then. It is valid until the next
 * call of either. */
HOT_INLINE const struct message *receives_post(struct receives *receives, int64_t by_ns)
{
    if ((receives->next == receives->count && !receives_load(receives)) ||
        receives->leaf[receives->next].posted_ns > by_ns)
        return NULL;
    const struct message *message = &receives->leaf[receives->next++];
    uint32_t slot = receives->free_slots.count
                        ? receives->free_slots.items[--receives->free_slots.count]
                        : (uint32_t)(VECTOR_ADD(receives->slots), receives->slots.count - 1);
    receives->slots.items[slot] = *message;
    time_heap_push(&receives->open, (struct timed){message->received_ns, slot});
    return message;
}

HOT_INLINE const struct message *receives_complete(struct receives *receives, int64_t by_ns)
{
    if (!receives->open.count || receives->open.items[0].time_ns > by_ns)
        return NULL;
    uint32_t slot = (uint32_t)receives->open.items[0].what;
    time_heap_pop(&receives->open);
    *VECTOR_ADD(receives->free_slots) = slot;
    return &receives->slots.items[slot];
}
