#include "analysis/waits/receives.h"

void receives_start(struct receives *receives, const struct timeline *timeline, uint32_t rank,
                    uint32_t row, int64_t from_ns)
{
    receives->timeline = timeline;
    receives->row = row;
    receives->from_ns = from_ns;
    receives->tree = timeline_rank(timeline, rank).message_tree;
    receives->next_leaf = receives->next = receives->count = 0;
    receives->open.count = receives->slots.count = receives->free_slots.count = 0;
}

void receives_release(struct receives *receives)
{
    g_free(receives->open.items);
    g_free(receives->slots.items);
    g_free(receives->free_slots.items);
}

/* The leaves are a tree's first nodes. */
bool receives_load(struct receives *receives)
{
    receives->next = receives->count = 0;
    while (!receives->count && receives->next_leaf < receives->tree.count) {
        struct message_node node = TIMELINE_RECORD(receives->timeline, struct message_node,
                                                   receives->tree, receives->next_leaf++);
        if (node.child_count)
            receives->next_leaf = receives->tree.count;
        if (node.child_count || node.end_ns < receives->from_ns)
            continue;
        size_t count = message_leaf_read(receives->timeline, &node, receives->leaf);
        for (size_t index = 0; index < count; index++) {
            const struct message *message = &receives->leaf[index];
            if (message->receiver_row != receives->row ||
                message->sender_row >= receives->timeline->row_count ||
                message->received_ns < receives->from_ns)
                continue;
            if (UNLIKELY(receives->count != index))
                receives->leaf[receives->count] = *message;
            receives->count++;
        }
    }
    return receives->count;
}

const struct message *receives_find_next(struct receives *receives, int64_t rank, int64_t tag)
{
    if ((uint64_t)rank >= receives->timeline->rank_count ||
        (receives->next == receives->count && !receives_load(receives)))
        return NULL;
    struct timeline_rank sender = timeline_rank(receives->timeline, (uint32_t)rank);
    for (size_t at = receives->next; at < receives->count; at++) {
        const struct message *message = &receives->leaf[at];
        if (message->tag == tag && message->sender_row - sender.first_row < sender.row_count)
            return message;
    }
    return NULL;
}
