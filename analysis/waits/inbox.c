#include "analysis/waits/inbox.h"

void inbox_start(struct inbox *inbox, const struct timeline *timeline, uint32_t rank, uint32_t row,
                 int64_t from_ns)
{
    inbox->timeline = timeline;
    inbox->row = row;
    inbox->from_ns = from_ns;
    inbox->tree = timeline_rank(timeline, rank).message_tree;
    inbox->next_leaf = inbox->next = inbox->count = 0;
    inbox->open.count = inbox->slots.count = inbox->free_slots.count = 0;
}

void inbox_release(struct inbox *inbox)
{
    g_free(inbox->open.items);
    g_free(inbox->slots.items);
    g_free(inbox->free_slots.items);
}

/* The leaves are a tree's first nodes. */
bool inbox_load(struct inbox *inbox)
{
    inbox->next = inbox->count = 0;
    while (!inbox->count && inbox->next_leaf < inbox->tree.count) {
        struct message_node node =
            TIMELINE_RECORD(inbox->timeline, struct message_node, inbox->tree, inbox->next_leaf++);
        if (node.child_count)
            inbox->next_leaf = inbox->tree.count;
        if (node.child_count || node.end_ns < inbox->from_ns)
            continue;
        size_t count = message_leaf_read(inbox->timeline, &node, inbox->leaf);
        for (size_t index = 0; index < count; index++) {
            const struct message *message = &inbox->leaf[index];
            if (message->receiver_row != inbox->row ||
                message->sender_row >= inbox->timeline->row_count ||
                message->received_ns < inbox->from_ns)
                continue;
            if (UNLIKELY(inbox->count != index))
                inbox->leaf[inbox->count] = *message;
            inbox->count++;
        }
    }
    return inbox->count;
}
