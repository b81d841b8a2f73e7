#include "analysis/api/reader.h"
#include "formats/message_tree.h"

struct end {
    int32_t rank;
    int32_t thread;
};

HOT_INLINE struct end end_at(ranktape_reader *reader, uint32_t row)
{
    if (row == NO_ROW)
        return (struct end){RANKTAPE_NONE, RANKTAPE_NONE};
    struct int_map_entry *ids = int_map_get(&reader->row_ids, row);
    if (UNLIKELY(!ids->first)) {
        struct timeline_row record = timeline_row(reader->trace->run->timeline, row);
        ids->first = (int64_t)record.rank + 1;
        ids->second = record.thread;
    }
    return (struct end){(int32_t)(ids->first - 1), (int32_t)ids->second};
}

static void take_leaf(ranktape_reader *reader, struct cursor *cursor,
                      const struct message_node *leaf)
{
    const struct selection *selection = &reader->trace->selection;
    struct message stored[MESSAGES_PER_BLOCK];
    size_t count = message_leaf_read(reader->trace->run->timeline, leaf, stored), kept_count = 0;
    VECTOR_RESERVE(cursor->batch, count * sizeof(struct ranktape_message));
    struct ranktape_message *messages = (struct ranktape_message *)cursor->batch.items;
    for (const struct message *message = stored; message < stored + count; message++) {
        if (message->sent_ns < selection->from_ns || message->sent_ns >= selection->to_ns)
            continue;
        struct end sender = end_at(reader, message->sender_row);
        int32_t thread = end_at(reader, message->receiver_row).thread;
        if (reader->has_one_thread && (uint32_t)MAX(thread, 0) != cursor->row.thread)
            continue;
        messages[kept_count++] = (struct ranktape_message){
            .sent_ns = message->sent_ns,
            .posted_ns = message->posted_ns,
            .received_ns = message->received_ns,
            .bytes = message->size_bytes,
            .sender = sender.rank,
            .sender_thread = sender.thread,
            .receiver = (int32_t)cursor->row.rank,
            .receiver_thread = thread,
            .tag = MAX(message->tag, RANKTAPE_NONE),
        };
    }
    cursor->batch.count = kept_count * sizeof *messages;
}

/* A rank's threads share one tree. */
static bool take_messages(ranktape_reader *reader, struct cursor *cursor)
{
    const struct timeline *timeline = reader->trace->run->timeline;
    const struct selection *selection = &reader->trace->selection;
    if (cursor->row.thread && !reader->has_one_thread)
        return false;
    struct record_list tree = timeline_rank(timeline, cursor->row.rank).message_tree;
    for (struct message_node node; message_leaf_at(timeline, tree, cursor->next_block++, &node);) {
        /* A node's times leave out the messages with one end. */
        if (node.matched_count < MESSAGES_PER_BLOCK ||
            (node.end_ns >= selection->from_ns && node.begin_ns < selection->to_ns)) {
            take_leaf(reader, cursor, &node);
            return true;
        }
    }
    return false;
}

int ranktape_next_messages(ranktape_reader *reader, const struct ranktape_message **messages)
{
    return READER_NEXT(reader, SORT_MESSAGES, take_messages, messages);
}
