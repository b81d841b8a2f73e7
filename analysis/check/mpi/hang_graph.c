#include "analysis/check/mpi/hang_graph.h"

enum {
    /* No MPI buffers a message of this size, and moving it can take a while. */
    LARGE_BYTES = 1 << 20,
};

enum shared_node {
    ANY_MEMBER,
    ANY_ABSENTEE,
    ALL_ABSENTEES,
    FOR_DISSENTERS = 4,
    SHARED_NODE_KINDS = 8,
};

static uint32_t rank_node(const struct hang_graph *own, int64_t rank)
{
    return checker_is_whole(own->hang->checker, rank) ? (uint32_t)rank : own->free_node;
}

static uint32_t any_member_node(struct hang_graph *own, int64_t communicator)
{
    struct int_map_entry *known = int_map_get(
        &own->shared_nodes, (uint32_t)communicator * (uint64_t)SHARED_NODE_KINDS + ANY_MEMBER);
    if (!known->first) {
        const struct checker *checker = own->hang->checker;
        struct members members = communicator == NOT_KNOWN
                                     ? (struct members){checker->timeline->rank_count}
                                     : checker_members(checker, communicator);
        known->first = members.count ? wait_graph_add(&own->graph, NEEDS_ANY) : own->free_node;
        for (uint32_t at = 0; at < members.count; at++)
            wait_graph_link(&own->graph, (uint32_t)known->first,
                            rank_node(own, members_at(members, at)));
    }
    return (uint32_t)known->first;
}

/* One without data may return at once, and one with a root needs only some members. */
static bool needs_all_members(const struct checker *checker, const struct open_part *part)
{
    struct call_rule rule = checker->rules[part->spot.site];
    return rule.habits & HABIT_NEEDS_ALL && (!rule.sizes || part->size_bytes) &&
           !checker_members(checker, part->communicator).is_inter;
}

static bool dissents(struct hang_graph *own, const struct meeting *meeting, uint32_t rank)
{
    if (meeting->difference <= DIFFERS_IN_OPERATION)
        return false;
    uint64_t salt = (uintptr_t)meeting;
    if (!int_map_get(&own->dissenters, message_key(0, (int64_t)salt, UINT32_MAX))->first++) {
        for (size_t at = 0; at < meeting->attendees.count; at++) {
            struct attendee attendee = meeting->attendees.items[at];
            if (attendee.dissents)
                int_map_get(&own->dissenters, message_key(0, (int64_t)salt, attendee.rank));
        }
    }
    return int_map_find(&own->dissenters, message_key(0, (int64_t)salt, rank));
}

/* A member that made another call counts as absent. */
static uint32_t meeting_node(struct hang_graph *own, const struct open_part *part)
{
    const struct meeting *meeting =
        meetings_find(own->hang->meetings, part->communicator, part->ordinal);
    if (!meeting || (meeting_is_full(meeting) && meeting->difference <= DIFFERS_IN_OPERATION))
        return NO_NODE;
    bool needs_all = needs_all_members(own->hang->checker, part);
    bool is_dissenter = dissents(own, meeting, part->spot.rank);
    struct int_map_entry *known =
        int_map_get(&own->shared_nodes, (uintptr_t)meeting * SHARED_NODE_KINDS +
                                            (needs_all ? ALL_ABSENTEES : ANY_ABSENTEE) +
                                            (is_dissenter ? FOR_DISSENTERS : 0));
    if (known->first)
        return (uint32_t)known->first;
    uint32_t node = wait_graph_add(&own->graph, needs_all ? NEEDS_ALL : NEEDS_ANY);
    g_autoptr(GArray) absent = meeting_absentees(meeting);
    for (guint at = 0; at < absent->len; at++)
        wait_graph_link(&own->graph, node, rank_node(own, g_array_index(absent, uint32_t, at)));
    for (size_t at = 0; at < meeting->attendees.count; at++) {
        if (meeting->attendees.items[at].dissents != is_dissenter)
            wait_graph_link(&own->graph, node, meeting->attendees.items[at].rank);
    }
    known->first = node;
    return node;
}

uint32_t hang_graph_target(struct hang_graph *own, const struct open_part *part)
{
    unsigned habits = own->hang->checker->rules[part->spot.site].habits;
    bool lacks_partners =
        habits & HABIT_SEEKS_PARTNERS && (own->takes_doubtful || !own->hang->seekers_may_meet);
    if (part->type == OPEN_COLLECTIVE) {
        uint32_t node = meeting_node(own, part);
        return node == NO_NODE && lacks_partners ? any_member_node(own, NOT_KNOWN) : node;
    }
    if (part->type == OPEN_OTHER)
        return habits & HABIT_NEEDS_A_PEER || lacks_partners
                   ? any_member_node(own, part->communicator)
                   : NO_NODE;
    if (part->is_met)
        return NO_NODE;
    return part->peer == PEER_ANY ? any_member_node(own, part->communicator)
                                  : rank_node(own, part->peer);
}

/* A test is folded with its like, so any of its rank's requests may be what it is for. */
const struct open_part *hang_next_part(const struct hang *hang, uint32_t row,
                                       const struct open_part *part)
{
    const struct pending *pending = hang->pending;
    const struct last_act *act = &hang->acts[row];
    if (part == &act->probe)
        return NULL;
    size_t at =
        part ? (size_t)(part - pending->parts.items) + 1 : pending->first_part[act->spot.rank];
    for (; at < pending->first_part[act->spot.rank + 1]; at++) {
        part = &pending->parts.items[at];
        if (act->act == ACT_WAITS ? part->awaiting_row == row
                                  : act->tests_requests && part->is_request)
            return part;
    }
    return act->probes ? &act->probe : NULL;
}

/* Whether it cannot have completed while it is unmet. */
static bool is_surely_open(const struct checker *checker, const struct open_part *part)
{
    unsigned habits = checker->rules[part->spot.site].habits;
    if (part->type == OPEN_SEND)
        return habits & HABIT_SYNCHRONOUS ||
               (part->size_bytes >= LARGE_BYTES && !(habits & HABIT_BUFFERS));
    return part->type != OPEN_COLLECTIVE || needs_all_members(checker, part);
}

/* Whether a met part may be what still takes the time. MPI may move data only inside its calls. */
static bool may_be_moving(const struct hang *hang, const struct open_part *part)
{
    if (part->type != OPEN_SEND && part->type != OPEN_RECEIVE)
        return true;
    return part->peer != PEER_NONE &&
           ((part->size_bytes >= LARGE_BYTES && !part->is_received) ||
            !checker_is_whole(hang->checker, part->peer) || hang->may_act[part->peer]);
}

/* A call that needs all its parts surely needs those that are surely open. Without such, it still
 * needs one of the others, or it would have returned. */
static void link_row(struct hang_graph *own, uint32_t row, uint32_t node)
{
    const struct hang *hang = own->hang;
    const struct checker *checker = hang->checker;
    const struct last_act *act = &hang->acts[row];
    bool takes_any =
        act->act != ACT_WAITS || checker->rules[act->spot.site].habits & HABIT_TAKES_ANY;
    bool has_sure = false, has_unmet = false, may_return = false;
    for (const struct open_part *part = NULL; (part = hang_next_part(hang, row, part));) {
        bool is_met = hang_graph_target(own, part) == NO_NODE;
        has_unmet |= !is_met;
        has_sure |= !is_met && !takes_any && is_surely_open(checker, part);
        may_return |= is_met && may_be_moving(hang, part);
    }
    own->graph.nodes.items[node].need = has_sure ? NEEDS_ALL : NEEDS_ANY;
    if (!has_sure && (may_return || !has_unmet))
        wait_graph_link(&own->graph, node, own->free_node);
    for (const struct open_part *part = NULL; (part = hang_next_part(hang, row, part));) {
        uint32_t target = hang_graph_target(own, part);
        if (target != NO_NODE && (!has_sure || is_surely_open(checker, part)))
            wait_graph_link(&own->graph, node, target);
    }
}

static void link_rank(struct hang_graph *own, uint32_t rank)
{
    const struct checker *checker = own->hang->checker;
    const struct timeline_rank *record = &checker->ranks[rank].record;
    if (!(record->flags & RANK_SHUT_DOWN))
        wait_graph_link(&own->graph, own->shutdown_node, rank);
    bool is_free = own->hang->may_act[rank];
    for (uint32_t row = record->first_row; row < record->first_row + record->row_count; row++) {
        uint32_t node = checker->timeline->rank_count + row;
        is_free |= own->hang->acts[row].act == ACT_POLLS && !own->takes_doubtful;
        if (!hang_graph_waits(own, row))
            continue;
        wait_graph_link(&own->graph, rank, node);
        if (checker_call_class(checker, own->hang->acts[row].spot.site) == CLASS_SHUTDOWN)
            wait_graph_link(&own->graph, node, own->shutdown_node);
        else
            link_row(own, row, node);
    }
    if (is_free)
        wait_graph_link(&own->graph, rank, own->free_node);
}

bool hang_graph_solve(struct hang_graph *own)
{
    const struct timeline *timeline = own->hang->checker->timeline;
    for (uint32_t node = 0; node < timeline->rank_count + timeline->row_count; node++)
        wait_graph_add(&own->graph, NEEDS_ANY);
    own->free_node = wait_graph_add(&own->graph, NEEDS_ALL);
    own->shutdown_node = wait_graph_add(&own->graph, NEEDS_ALL);
    for (uint32_t rank = 0; rank < timeline->rank_count; rank++)
        link_rank(own, rank);
    return wait_graph_solve(&own->graph);
}

void hang_graph_release(struct hang_graph *own)
{
    wait_graph_release(&own->graph);
    int_map_release(&own->shared_nodes);
    int_map_release(&own->dissenters);
}
