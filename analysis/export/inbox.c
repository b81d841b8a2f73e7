#include "analysis/export/inbox.h"

#include "formats/heap.h"

void inbox_init(struct inbox *inbox, const struct timeline *timeline,
                const struct selection *selection)
{
    *inbox = (struct inbox){timeline, selection, g_new0(uint32_t, timeline->row_count)};
    for (guint index = 0; index < selection->rows->len; index++)
        inbox->chosen_ranks[g_array_index(selection->rows, uint32_t, index)] =
            selection_row(selection, timeline, index).rank + 1;
}

void inbox_release(struct inbox *inbox)
{
    g_free(inbox->chosen_ranks);
    g_free(inbox->open.items);
    g_free(inbox->posted.items);
    g_free(inbox->received.items);
}

static bool is_received_earlier(const struct receipt *one, const struct receipt *other)
{
    return one->message.received_ns != other->message.received_ns
               ? one->message.received_ns < other->message.received_ns
               : one->number < other->number;
}

static bool load_leaf(struct inbox *inbox)
{
    struct message_node node;
    while (message_leaf_at(inbox->timeline, inbox->nodes, inbox->next_node++, &node)) {
        if (!node.matched_count || node.end_ns < inbox->selection->from_ns ||
            node.begin_ns >= inbox->selection->to_ns)
            continue;
        inbox->next = 0;
        inbox->count = message_leaf_read(inbox->timeline, &node, inbox->leaf);
        if (inbox->count)
            return true;
    }
    return false;
}

static bool take_posted_before(struct inbox *inbox, int64_t time_ns, struct receipt *receipt)
{
    for (; inbox->next < inbox->count || load_leaf(inbox); inbox->next++) {
        const struct message *message = &inbox->leaf[inbox->next];
        if (!message_is_matched(message) || message->sender_row >= inbox->timeline->row_count ||
            !inbox->chosen_ranks[message->sender_row] ||
            message->sent_ns < inbox->selection->from_ns ||
            message->sent_ns >= inbox->selection->to_ns)
            continue;
        if (message->posted_ns >= time_ns)
            return false;
        *receipt = (struct receipt){*message, inbox->chosen_ranks[message->sender_row] - 1,
                                    (inbox->next_node - 1) * MESSAGES_PER_BLOCK + inbox->next++,
                                    POSTED_ELSEWHERE};
        return true;
    }
    return false;
}

void inbox_start(struct inbox *inbox, uint32_t row)
{
    struct timeline_rank rank = timeline_rank(inbox->timeline, inbox->chosen_ranks[row] - 1);
    inbox->row = row;
    inbox->shares_receives = rank.row_count > 1 && inbox->timeline->header.origin != ORIGIN_PARAVER;
    inbox->nodes = rank.message_tree;
    inbox->next_node = inbox->next = inbox->count = inbox->open.count = inbox->posted.count = 0;
    for (struct receipt receipt; take_posted_before(inbox, inbox->selection->from_ns, &receipt);) {
        if (receipt.message.receiver_row == row) {
            *VECTOR_ADD(inbox->posted) = receipt;
            HEAP_PUSH(inbox->open, receipt, is_received_earlier);
        }
    }
}

void inbox_take_call(struct inbox *inbox, int64_t number, int64_t begin_ns, int64_t end_ns,
                     bool may_post)
{
    inbox->posted.count = inbox->received.count = 0;
    for (struct receipt receipt; take_posted_before(inbox, end_ns, &receipt);) {
        const struct message *message = &receipt.message;
        bool is_own = message->receiver_row == inbox->row;
        bool is_posted_here = may_post && message->posted_ns == begin_ns;
        if (is_posted_here && (!is_own || message->received_ns > end_ns)) {
            receipt.posting_call = number;
            *VECTOR_ADD(inbox->posted) = receipt;
        } else if (is_posted_here || !inbox->shares_receives) {
            receipt.posting_call = POSTED_WITH_ITS_END;
        }
        if (is_own)
            HEAP_PUSH(inbox->open, receipt, is_received_earlier);
    }
    while (inbox->open.count && inbox->open.items->message.received_ns <= end_ns)
        *VECTOR_ADD(inbox->received) = HEAP_POP(inbox->open, is_received_earlier);
}
