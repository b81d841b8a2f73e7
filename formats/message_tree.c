#include "formats/message_tree.h"

#include "formats/checksum.h"

#define MESSAGE_SHAPE TABLE_SHAPE(struct message_row, COLUMN_BIT(struct message_row, posted_ns))

static const struct message_node empty_node = {
    .begin_ns = INT64_MAX,
    .end_ns = INT64_MIN,
    .first_received_ns = INT64_MAX,
    .sample = {.sender_row = NO_ROW, .receiver_row = NO_ROW},
};

static struct message message_of(const struct message_row *row)
{
    return (struct message){
        .sender_row = (uint32_t)row->sender_row,
        .receiver_row = (uint32_t)row->receiver_row,
        .sent_ns = row->posted_ns + row->sent_after_ns,
        .posted_ns = row->posted_ns,
        .received_ns = row->posted_ns + row->received_after_ns,
        .size_bytes = row->size_bytes,
        .tag = (int32_t)row->tag,
        .communicator = (uint32_t)row->communicator,
    };
}

/* A fixed place would show only one of a regular exchange's neighbours. */
static size_t sample_index(int64_t time_ns, size_t count)
{
    return hash_number((uint64_t)time_ns, 0) % count;
}

void message_writer_flush(struct message_writer *writer)
{
    struct message_node leaf = empty_node;
    size_t sample_at = sample_index(writer->rows[0].posted_ns, writer->row_count);
    const struct message_row *sample = NULL;
    for (size_t index = 0; index < writer->row_count; index++) {
        const struct message_row *row = &writer->rows[index];
        if ((row->sender_row | row->receiver_row) < 0)
            continue;
        int64_t sent_ns = row->posted_ns + row->sent_after_ns;
        int64_t received_ns = row->posted_ns + row->received_after_ns;
        leaf.begin_ns = MIN(leaf.begin_ns, MIN(sent_ns, received_ns));
        leaf.end_ns = MAX(leaf.end_ns, MAX(sent_ns, received_ns));
        leaf.first_received_ns = MIN(leaf.first_received_ns, received_ns);
        leaf.matched_count++;
        sample = !sample || index <= sample_at ? row : sample;
    }
    if (sample)
        leaf.sample = message_of(sample);

    writer->scratch.count = 0;
    table_pack(&writer->scratch, writer->rows, writer->row_count, MESSAGE_SHAPE);
    leaf.messages = append_extent(writer->file, writer->scratch.items, writer->scratch.count);
    *VECTOR_ADD(writer->nodes) = leaf;
    writer->row_count = 0;
}

static struct message_node parent_of(const struct message_node *nodes, size_t first, size_t count)
{
    struct message_node parent = empty_node;
    size_t sample_at = sample_index(nodes[first].end_ns, count);
    parent.first_child = first;
    parent.child_count = (uint32_t)count;
    for (size_t index = 0; index < count; index++) {
        const struct message_node *child = &nodes[first + index];
        parent.begin_ns = MIN(parent.begin_ns, child->begin_ns);
        parent.end_ns = MAX(parent.end_ns, child->end_ns);
        parent.first_received_ns = MIN(parent.first_received_ns, child->first_received_ns);
        if (child->matched_count && (!parent.matched_count || index <= sample_at))
            parent.sample = child->sample;
        parent.matched_count += child->matched_count;
    }
    return parent;
}

struct record_list message_writer_finish(struct message_writer *writer)
{
    if (writer->row_count)
        message_writer_flush(writer);
    for (size_t first = 0, end = writer->nodes.count; end - first > 1; end = writer->nodes.count) {
        while (first < end) {
            struct message_node parent =
                parent_of(writer->nodes.items, first, MIN(MESSAGE_TREE_FANOUT, end - first));
            *VECTOR_ADD(writer->nodes) = parent;
            first += parent.child_count;
        }
    }
    struct record_list tree = append_records(writer->file, writer->nodes.items, writer->nodes.count,
                                             sizeof *writer->nodes.items);
    writer->nodes.count = 0;
    return tree;
}

void message_writer_release(struct message_writer *writer)
{
    g_free(writer->nodes.items);
    g_free(writer->scratch.items);
}

size_t message_leaf_read(const struct timeline *timeline, const struct message_node *leaf,
                         struct message messages[MESSAGES_PER_BLOCK])
{
    struct message_row rows[MESSAGES_PER_BLOCK];
    struct table_input in = timeline_tables(timeline, leaf->messages);
    size_t count = table_take_count(&in);
    if (count > MESSAGES_PER_BLOCK || !table_take_rows(&in, rows, count, MESSAGE_SHAPE)) {
        timeline_mark_damaged(timeline);
        return 0;
    }
    for (size_t index = 0; index < count; index++)
        messages[index] = message_of(&rows[index]);
    return count;
}

static void visit_leaf(struct message_walk *walk, const struct message_node *leaf)
{
    struct message messages[MESSAGES_PER_BLOCK];
    size_t count = message_leaf_read(walk->timeline, leaf, messages);
    for (size_t index = 0; index < count; index++) {
        if (message_is_matched(&messages[index]) &&
            message_touches(&messages[index], walk->from_ns, walk->to_ns))
            walk->visit(walk, &messages[index]);
    }
}

static void walk_node(struct message_walk *walk, struct record_list tree, uint64_t index)
{
    struct message_node node = TIMELINE_RECORD(walk->timeline, struct message_node, tree, index);
    if (!node.matched_count || node.begin_ns > walk->to_ns || node.end_ns < walk->from_ns ||
        (walk->enter && !walk->enter(walk, &node)))
        return;
    if (!node.child_count)
        visit_leaf(walk, &node);
    for (uint64_t child = node.first_child; child < MIN(index, node.first_child + node.child_count);
         child++)
        walk_node(walk, tree, child);
}

void message_tree_walk(struct message_walk *walk, uint32_t rank)
{
    struct record_list tree = timeline_rank(walk->timeline, rank).message_tree;
    if (tree.count)
        walk_node(walk, tree, tree.count - 1);
}
