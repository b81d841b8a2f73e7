#include "analysis/check/mpi/pending.h"

#include "analysis/table/table.h"
#include "formats/loose_ends.h"
#include "formats/message_tree.h"

enum {
    PATTERN_COUNT = 4, /* a receive may leave its sender open, its tag, or both */
};

static void add_parts(struct pending *pending, const struct found_call *call, int64_t which,
                      struct open_part part)
{
    size_t count_before = pending->parts.count;
    part.spot = call->spot;
    if (call->collective) {
        struct open_part *added = VECTOR_ADD(pending->parts);
        *added = part;
        added->type = OPEN_COLLECTIVE;
        added->communicator = call->collective->communicator;
        added->ordinal = call->collective->ordinal;
        added->size_bytes = call->collective->received_bytes;
        return;
    }
    for (size_t at = which == ALL_PARTS ? 0 : (size_t)which; at < call->transfer_count; at++) {
        const struct transfer *transfer = &call->transfers[at];
        bool is_probe = transfer->role == ROLE_PROBE;
        part.type = transfer->role == ROLE_SEND                                      ? OPEN_SEND
                    : transfer->role == ROLE_RECEIVE || transfer->role == ROLE_FOUND ? OPEN_RECEIVE
                    : is_probe                                                       ? OPEN_PROBE
                                                                                     : OPEN_OTHER;
        part.communicator = transfer->communicator;
        part.peer = transfer->peer;
        part.tag = transfer->tag;
        part.size_bytes = transfer->size_bytes;
        part.is_met = transfer->peer == PEER_NONE;
        /* A probe's request is for what it found. */
        if (!(is_probe && part.is_request))
            *VECTOR_ADD(pending->parts) = part;
        if (which != ALL_PARTS)
            break;
    }
    if (part.is_request && pending->parts.count == count_before) {
        part.type = OPEN_OTHER;
        *VECTOR_ADD(pending->parts) = part;
    }
}

/* The rank's buffered messages that no receive has completed. One to a rank that is not whole would
 * be missing, and may be what the call really waits for. */
static void add_buffered_parts(struct pending *pending, struct checker *checker, uint32_t row)
{
    const struct int_map_entry *last =
        int_map_find(&pending->last_lone_by_sender, checker->rank_of_row[row]);
    for (size_t at = last && checker->are_all_whole ? (size_t)last->first : 0; at;
         at = pending->lone.items[at - 1].previous_of_sender) {
        const struct lone_message *lone = &pending->lone.items[at - 1];
        struct spot spot =
            checker_call_at(checker, lone->message.sender_row, lone->message.sent_ns).spot;
        if (checker->rules[spot.site].habits & HABIT_BUFFERS)
            *VECTOR_ADD(pending->parts) =
                (struct open_part){OPEN_SEND,
                                   spot,
                                   row,
                                   .is_request = true,
                                   .communicator = lone->message.communicator,
                                   lone->receiver,
                                   lone->message.tag,
                                   .size_bytes = lone->message.size_bytes};
    }
}

static int compare_parts(const void *left, const void *right, G_GNUC_UNUSED void *data)
{
    const struct open_part *one = left, *other = right;
    return order_of(one->spot.time_ns, other->spot.time_ns);
}

static void find_parts(struct pending *pending, struct checker *checker, uint32_t rank,
                       struct loose_ends *loose)
{
    const struct timeline_rank *record = &checker->ranks[rank].record;
    loose_ends_read(loose, checker->timeline, record);
    for (size_t at = 0; at < loose->requests.count; at++) {
        const struct loose_request *request = &loose->requests.items[at];
        struct found_call call =
            checker_call_of_thread(checker, rank, request->thread, request->call);
        add_parts(pending, &call, request->part,
                  (struct open_part){
                      .is_request = true,
                      .awaiting_row = (uint64_t)request->awaiting_thread < record->row_count
                                          ? record->first_row + (uint32_t)request->awaiting_thread
                                          : NO_ROW});
    }
    for (uint32_t row = record->first_row; row < record->first_row + record->row_count; row++) {
        if (!timeline_row(checker->timeline, row).ends_in_call)
            continue;
        struct found_call call = checker_last_call(checker, row);
        add_parts(pending, &call, ALL_PARTS, (struct open_part){.awaiting_row = row});
        if (checker->rules[call.spot.site].habits & HABIT_FLUSHES)
            add_buffered_parts(pending, checker, row);
    }
    size_t first = pending->first_part[rank];
    if (pending->parts.count > first)
        g_qsort_with_data(pending->parts.items + first, (int)(pending->parts.count - first),
                          sizeof(struct open_part), compare_parts, NULL);
}

static int compare_lone(const void *left, const void *right)
{
    const struct message *one = left, *other = right;
    return compare_keys(
        (int64_t[][2]){{one->sent_ns, other->sent_ns}, {one->sender_row, other->sender_row}}, 2);
}

static void find_lone(struct pending *pending, const struct checker *checker, uint32_t rank)
{
    const struct timeline *timeline = checker->timeline;
    struct record_list tree = checker->ranks[rank].record.message_tree;
    struct message messages[MESSAGES_PER_BLOCK];
    size_t first = pending->lone.count, unsent_before = pending->unsent.count;
    struct message_node node;
    for (uint64_t leaf = 0; message_leaf_at(timeline, tree, leaf, &node); leaf++) {
        size_t count = node.matched_count < MESSAGES_PER_BLOCK
                           ? message_leaf_read(timeline, &node, messages)
                           : 0;
        for (const struct message *each = messages; each < messages + count; each++) {
            if (each->receiver_row == NO_ROW && each->sender_row < timeline->row_count)
                *VECTOR_ADD(pending->lone) = (struct lone_message){*each, rank, NO_TAKER};
            else if (each->sender_row == NO_ROW && each->receiver_row < timeline->row_count &&
                     pending->unsent.count == unsent_before)
                *VECTOR_ADD(pending->unsent) = *each;
        }
    }
    if (pending->lone.count > first)
        qsort(pending->lone.items + first, pending->lone.count - first, sizeof(struct lone_message),
              compare_lone);
    for (size_t at = first; at < pending->lone.count; at++) {
        struct lone_message *lone = &pending->lone.items[at];
        struct int_map_entry *last = int_map_get(&pending->last_lone_by_sender,
                                                 checker->rank_of_row[lone->message.sender_row]);
        lone->previous_of_sender = (size_t)last->first;
        last->first = (int64_t)at + 1;
    }
}

static uint64_t pattern_key(int64_t communicator, int64_t sender, int64_t tag)
{
    int64_t pattern[] = {communicator, sender, tag};
    return hash_bytes(pattern, sizeof pattern, 0) / 2;
}

/* Each open receive takes the first message that fits it, as in MPI. */
static void match_receives(struct pending *pending, const struct checker *checker, uint32_t rank)
{
    size_t count = pending->first_lone[rank + 1] - pending->first_lone[rank];
    if (!count || pending->parts.count == pending->first_part[rank])
        return;
    struct lone_message *lone = pending->lone.items + pending->first_lone[rank];
    /* These hold places in `nexts`, plus 1. */
    CLEANUP(int_map_release) struct int_map firsts = {0};
    g_autofree int64_t *nexts = g_new(int64_t, count * PATTERN_COUNT);
    for (size_t at = count * PATTERN_COUNT; at--;) {
        const struct message *message = &lone[at / PATTERN_COUNT].message;
        struct int_map_entry *first = int_map_get(
            &firsts,
            pattern_key(message->communicator,
                        at & 1 ? (int64_t)checker->rank_of_row[message->sender_row] : PEER_ANY,
                        at & 2 ? message->tag : TAG_ANY));
        nexts[at] = first->first;
        first->first = (int64_t)at + 1;
    }
    for (size_t at = pending->first_part[rank]; at < pending->parts.count; at++) {
        struct open_part *part = &pending->parts.items[at];
        struct int_map_entry *first =
            int_map_find(&firsts, pattern_key(part->communicator, part->peer, part->tag));
        if (!first || (part->type != OPEN_RECEIVE && part->type != OPEN_PROBE))
            continue;
        while (first->first && lone[(first->first - 1) / PATTERN_COUNT].taker != NO_TAKER)
            first->first = nexts[first->first - 1];
        part->is_met = first->first;
        if (part->is_met && part->type == OPEN_RECEIVE)
            lone[(first->first - 1) / PATTERN_COUNT].taker = at;
    }
}

static void match_sends(struct pending *pending)
{
    for (size_t at = 0; at < pending->lone.count; at++) {
        const struct lone_message *lone = &pending->lone.items[at];
        int_map_get(&pending->lone_by_key,
                    message_key(lone->message.sender_row, lone->message.sent_ns, lone->receiver))
            ->first += lone->taker == NO_TAKER;
    }
    for (size_t at = 0; at < pending->parts.count; at++) {
        struct open_part *part = &pending->parts.items[at];
        if (part->type != OPEN_SEND)
            continue;
        const struct int_map_entry *lone =
            int_map_find(&pending->lone_by_key,
                         message_key(part->spot.row, part->spot.time_ns, (uint32_t)part->peer));
        part->is_met = !lone || !lone->first;
        part->is_received = !lone;
    }
}

void pending_find(struct pending *pending, struct checker *checker)
{
    uint32_t rank_count = checker->timeline->rank_count;
    CLEANUP(loose_ends_release) struct loose_ends loose = {0};
    pending->first_part = g_new0(size_t, rank_count + 1);
    pending->first_lone = g_new0(size_t, rank_count + 1);
    for (uint32_t rank = 0; rank < rank_count; rank++) {
        if (checker->is_whole[rank] && checker->timeline->header.trust.unmatched_messages)
            find_lone(pending, checker, rank);
        pending->first_lone[rank + 1] = pending->lone.count;
    }
    for (uint32_t rank = 0; rank < rank_count; rank++) {
        find_parts(pending, checker, rank, &loose);
        match_receives(pending, checker, rank);
        pending->first_part[rank + 1] = pending->parts.count;
    }
    match_sends(pending);
}

const struct lone_message *pending_find_lone(const struct pending *pending,
                                             const struct checker *checker,
                                             const struct open_part *receive)
{
    uint32_t rank = receive->spot.rank;
    for (size_t at = pending->first_lone[rank]; at < pending->first_lone[rank + 1]; at++) {
        const struct lone_message *lone = &pending->lone.items[at];
        if (lone->taker == NO_TAKER &&
            (receive->communicator < 0 || receive->communicator == lone->message.communicator) &&
            (receive->tag == TAG_ANY || receive->tag == lone->message.tag) &&
            (receive->peer == PEER_ANY ||
             receive->peer == checker->rank_of_row[lone->message.sender_row]))
            return lone;
    }
    return NULL;
}

void pending_release(struct pending *pending)
{
    g_free(pending->parts.items);
    g_free(pending->lone.items);
    g_free(pending->unsent.items);
    g_free(pending->overflows.items);
    g_free(pending->first_part);
    g_free(pending->first_lone);
    int_map_release(&pending->lone_by_key);
    int_map_release(&pending->last_lone_by_sender);
    int_map_release(&pending->withdrawn);
}
