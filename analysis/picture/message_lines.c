#include "analysis/picture/message_lines.h"

#include "formats/message_tree.h"

enum {
    MAX_BLOCKS_READ = 256,
    MAX_RANKS_WALKED = 128,
    SLOTS_PER_SAMPLE = 4, /* a node that is no longer than this is shown by its sample */
};

struct choice {
    uint64_t score; /* 0 while there is none */
    struct message message;
};

struct search {
    const struct message_lines_request *request;
    GArray *messages;
    uint32_t blocks_left;
    bool is_over_limit;
    uint32_t slot_shift;
    int64_t first_slot;
    uint32_t slot_count;
    struct choice *choices; /* for each slot */
};

static bool is_in_rows(const struct search *search, const struct message *message)
{
    const struct message_lines_request *request = search->request;
    return message->receiver_row - request->first_row < request->row_count &&
           message->sender_row - request->first_sender_row <= request->sender_count - 1;
}

static bool enter_to_list(struct message_walk *walk, const struct message_node *node)
{
    struct search *search = walk->data;
    bool is_inside = !search->request->sender_count && node->begin_ns >= walk->from_ns &&
                     node->end_ns <= walk->to_ns;
    if ((is_inside && search->messages->len + node->matched_count > search->request->limit) ||
        (!node->child_count && !search->blocks_left--))
        search->is_over_limit = true;
    return !search->is_over_limit;
}

static void list(struct message_walk *walk, const struct message *message)
{
    struct search *search = walk->data;
    if (is_in_rows(search, message))
        g_array_append_vals(search->messages, message, 1);
    search->is_over_limit |= search->messages->len > search->request->limit;
}

/* Keeps one message for each slot of time. Slots are aligned to powers of two, so the same ones
 * stay as the picture moves. A hash chooses: the first would always be the same neighbour's. */
static void offer(struct message_walk *walk, const struct message *message)
{
    struct search *search = walk->data;
    int64_t slot = (message->received_ns >> search->slot_shift) - search->first_slot;
    struct choice *choice = &search->choices[CLAMP(slot, 0, search->slot_count - 1)];
    uint64_t mixed = message_hash(message);
    uint64_t score = hash_top_bits(mixed ^ mixed >> 32) | 1;
    if (score > choice->score && is_in_rows(search, message))
        *choice = (struct choice){score, *message};
}

static bool is_sample_enough(const struct message_walk *walk, const struct message_node *node)
{
    const struct search *search = walk->data;
    int64_t slots = (node->end_ns - node->first_received_ns) >> search->slot_shift;
    return message_touches(&node->sample, walk->from_ns, walk->to_ns) &&
           slots < (node->child_count ? 1 : SLOTS_PER_SAMPLE);
}

static bool enter_to_count(struct message_walk *walk, const struct message_node *node)
{
    struct search *search = walk->data;
    if (!search->blocks_left || is_sample_enough(walk, node))
        return false;
    search->blocks_left -= !node->child_count;
    return node->child_count;
}

static bool enter_to_thin(struct message_walk *walk, const struct message_node *node)
{
    const struct search *search = walk->data;
    if (!is_sample_enough(walk, node) && (node->child_count || search->blocks_left))
        return true;
    if (message_touches(&node->sample, walk->from_ns, walk->to_ns))
        offer(walk, &node->sample);
    return false;
}

static void thin(struct message_walk *walk, uint32_t first_rank, uint32_t rank_count)
{
    struct search *search = walk->data;
    uint32_t limit = MAX(search->request->limit, 1);
    uint32_t walked_count = MIN(rank_count, CLAMP(limit / 8, 1, MAX_RANKS_WALKED));
    while ((walk->to_ns - walk->from_ns) >> search->slot_shift >= MAX(limit / walked_count, 2) - 1)
        search->slot_shift++;
    search->first_slot = walk->from_ns >> search->slot_shift;
    search->slot_count = (uint32_t)((walk->to_ns >> search->slot_shift) - search->first_slot + 1);
    g_autofree struct choice *choices = search->choices = g_new(struct choice, search->slot_count);

    walk->visit = offer;
    g_array_set_size(search->messages, 0);
    for (uint32_t index = 0; index < walked_count; index++) {
        memset(choices, 0, search->slot_count * sizeof *choices);
        uint32_t rank = first_rank + (uint32_t)((uint64_t)index * rank_count / walked_count);
        /* All of its blocks are read, or none: half of them would make one end look busier. */
        search->blocks_left = MAX(MAX_BLOCKS_READ / walked_count, 2) + 1;
        walk->enter = enter_to_count;
        message_tree_walk(walk, rank);
        walk->enter = enter_to_thin;
        message_tree_walk(walk, rank);
        for (uint32_t slot = 0; slot < search->slot_count; slot++) {
            if (choices[slot].score)
                g_array_append_val(search->messages, choices[slot].message);
        }
    }
}

bool message_lines_query(const struct timeline *timeline,
                         const struct message_lines_request *request, GArray *messages)
{
    g_array_set_size(messages, 0);
    uint32_t end_row =
        (uint32_t)MIN((uint64_t)request->first_row + request->row_count, timeline->row_count);
    int64_t from_ns = MAX(request->from_ns, 0);
    int64_t to_ns = MIN(request->to_ns, timeline->header.duration_ns);
    if (request->first_row >= end_row || from_ns > to_ns)
        return true;
    uint32_t first_rank = timeline_row(timeline, request->first_row).rank;
    uint32_t rank_count =
        MAX(timeline_row(timeline, end_row - 1).rank, first_rank) + 1 - first_rank;

    struct search search = {
        .request = request, .messages = messages, .blocks_left = MAX_BLOCKS_READ};
    struct message_walk walk = {timeline, from_ns, to_ns, enter_to_list, list, &search};
    search.is_over_limit = rank_count > 4 * MAX_RANKS_WALKED;
    for (uint32_t index = 0; index < rank_count && !search.is_over_limit; index++)
        message_tree_walk(&walk, first_rank + index);
    if (search.is_over_limit)
        thin(&walk, first_rank, rank_count);
    return !search.is_over_limit;
}
