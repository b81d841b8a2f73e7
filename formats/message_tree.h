/* One rank's incoming messages in a timeline: see struct message_node. */
#pragma once

#include "formats/append_file.h"
#include "formats/timeline.h"

/* A message as it is packed: two of its times count from the third. */
struct message_row {
    int64_t sender_row;
    int64_t receiver_row;
    int64_t posted_ns;
    int64_t sent_after_ns;
    int64_t received_after_ns;
    int64_t size_bytes;
    int64_t tag;
    int64_t communicator;
};

/* Starts zeroed but for `file`, and keeps its memory from one tree to the next. */
struct message_writer {
    struct append_file *file;
    struct message_row rows[MESSAGES_PER_BLOCK];
    size_t row_count;
    VECTOR(struct message_node) nodes;
    ByteVector scratch;
};

void message_writer_flush(struct message_writer *writer);
struct record_list message_writer_finish(struct message_writer *writer);
void message_writer_release(struct message_writer *writer);

HOT_INLINE void message_writer_add(struct message_writer *writer, struct message message)
{
    writer->rows[writer->row_count++] = (struct message_row){
        .sender_row = (int32_t)message.sender_row,
        .receiver_row = (int32_t)message.receiver_row,
        .posted_ns = message.posted_ns,
        .sent_after_ns = message.sent_ns - message.posted_ns,
        .received_after_ns = message.received_ns - message.posted_ns,
        .size_bytes = message.size_bytes,
        .tag = message.tag,
        .communicator = message.communicator,
    };
    if (UNLIKELY(writer->row_count == MESSAGES_PER_BLOCK))
        message_writer_flush(writer);
}

static inline bool message_is_matched(const struct message *message)
{
    return message->sender_row != NO_ROW && message->receiver_row != NO_ROW;
}

/* Whether it is in flight at some time in [from_ns, to_ns]. */
static inline bool message_touches(const struct message *message, int64_t from_ns, int64_t to_ns)
{
    return MIN(message->sent_ns, message->received_ns) <= to_ns &&
           MAX(message->sent_ns, message->received_ns) >= from_ns;
}

/* A walk over the nodes whose matched messages touch [from_ns, to_ns]. */
struct message_walk {
    const struct timeline *timeline;
    int64_t from_ns;
    int64_t to_ns;
    /* Says whether to go into the node. NULL goes into all. */
    bool (*enter)(struct message_walk *walk, const struct message_node *node);
    /* Gets each matched message in the range, from the leaves that were entered. */
    void (*visit)(struct message_walk *walk, const struct message *message);
    void *data;
};

void message_tree_walk(struct message_walk *walk, uint32_t rank);

/* A tree's leaves are its first nodes. False past the last. */
static inline bool message_leaf_at(const struct timeline *timeline, struct record_list tree,
                                   uint64_t index, struct message_node *leaf)
{
    if (index >= tree.count)
        return false;
    *leaf = TIMELINE_RECORD(timeline, struct message_node, tree, index);
    return !leaf->child_count;
}

/* Every message of a leaf, matched or not. Returns how many there are. */
size_t message_leaf_read(const struct timeline *timeline, const struct message_node *leaf,
                         struct message messages[MESSAGES_PER_BLOCK]);
