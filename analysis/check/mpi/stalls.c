/* Finds the cycles in a stalled replay. The graph's first nodes are the ranks, and then the rows.
 */
#include "analysis/check/mpi/complaint.h"
#include "analysis/check/mpi/replay_state.h"
#include "analysis/check/mpi/wait_graph.h"

enum rank_sign {
    HAS_OPEN_WILDCARD = 1,
    HAS_UNPOSTED_MESSAGE = 2,
    IS_OUT_OF_ORDER = 4,
};

static uint32_t meeting_node(struct wait_graph *graph, struct int_map *nodes,
                             const struct meeting *meeting)
{
    struct int_map_entry *known = int_map_get(nodes, (uintptr_t)meeting);
    if (!known->first) {
        known->first = wait_graph_add(graph, NEEDS_ALL);
        g_autoptr(GArray) absent = meeting_absentees(meeting);
        for (guint at = 0; at < absent->len; at++)
            wait_graph_link(graph, (uint32_t)known->first, g_array_index(absent, uint32_t, at));
    }
    return (uint32_t)known->first;
}

static void build_graph(struct wait_graph *graph, const struct replay *replay)
{
    const struct timeline *timeline = replay->checker->timeline;
    uint32_t first_row_node = timeline->rank_count;
    CLEANUP(int_map_release) struct int_map meeting_nodes = {0};
    for (uint32_t node = 0; node < first_row_node + timeline->row_count; node++)
        wait_graph_add(graph, NEEDS_ANY);
    for (uint32_t row = 0; row < timeline->row_count; row++) {
        const struct player *player = &replay->players[row];
        const struct step *step = &player->step;
        if (!player->is_blocked)
            continue;
        wait_graph_link(graph, player->rank, first_row_node + row);
        wait_graph_link(
            graph, first_row_node + row,
            step->type == STEP_AWAIT_OTHERS
                ? meeting_node(graph, &meeting_nodes,
                               meetings_find(replay->meetings, step->subject, step->detail))
            : step->type == STEP_AWAIT_POST ? step->subject
                                            : first_row_node + step->subject);
    }
}

/* The replay keeps the recorded matches. Where MPI had a choice, a real run without buffers could
 * have taken another, so such a rank's cycle proves nothing. Returns a flag for each cycle. */
static bool *find_unsure_cycles(const struct replay *replay, const struct wait_graph *graph)
{
    const struct timeline *timeline = replay->checker->timeline;
    g_autofree uint8_t *signs = g_new0(uint8_t, timeline->rank_count);
    for (struct int_map_entry *each = NULL; (each = int_map_next(&replay->flights, each));) {
        const struct flight *flight = (const struct flight *)each;
        signs[flight->receiver] |= flight->excess > 0    ? HAS_UNPOSTED_MESSAGE
                                   : flight->is_taken    ? IS_OUT_OF_ORDER
                                   : flight->is_wildcard ? HAS_OPEN_WILDCARD
                                                         : 0;
    }
    for (uint32_t row = 0; row < timeline->row_count; row++)
        signs[replay->players[row].rank] |=
            replay->steps[row].completes_for_others ? IS_OUT_OF_ORDER : 0;
    bool *is_unsure = g_new0(bool, graph->nodes.count);
    for (uint32_t row = 0; row < timeline->row_count; row++) {
        uint32_t cycle = graph->nodes.items[timeline->rank_count + row].cycle;
        if (cycle != NO_NODE &&
            signs[replay->players[row].rank] >= (HAS_OPEN_WILDCARD | HAS_UNPOSTED_MESSAGE))
            is_unsure[cycle] = true;
    }
    return is_unsure;
}

static void append_message(GString *text, struct checker *checker, const struct player *player,
                           uint32_t row)
{
    const struct step *step = &player->step;
    bool is_send = step->type == STEP_AWAIT_POST;
    uint32_t receiver = is_send ? step->subject : player->rank;
    struct found_call send =
        checker_call_at(checker, is_send ? row : step->subject, step->time_ns + step->detail);
    for (size_t at = 0; at < send.transfer_count; at++) {
        if (send.transfers[at].role == ROLE_SEND && send.transfers[at].peer == receiver) {
            g_string_append(text, is_send ? "to send " : "for a message ");
            complaint_append_ends(text, is_send, is_send ? receiver : send.spot.rank,
                                  send.transfers[at].tag);
            return;
        }
    }
}

static struct spot spot_of(const struct replay *replay, uint32_t row)
{
    const struct player *player = &replay->players[row];
    return (struct spot){player->rank, row, player->step.site, player->step.time_ns};
}

static void report_row(const struct replay *replay, const struct wait_graph *graph, uint32_t row)
{
    struct checker *checker = replay->checker;
    const struct player *player = &replay->players[row];
    uint32_t rank_count = checker->timeline->rank_count;
    g_autoptr(GString) what = g_string_new(NULL);
    if (player->step.type == STEP_AWAIT_OTHERS)
        g_string_printf(what, "for rank %u",
                        wait_graph_next_below(graph, rank_count + row, rank_count));
    else
        append_message(what, checker, player, row);
    uint32_t next = rank_count + row;
    do
        next = wait_graph_next_below(graph, next, rank_count + checker->timeline->row_count);
    while (next < rank_count);
    struct spot spot = spot_of(replay, row);
    complaint_add(checker,
                  &(struct complaint){
                      "hidden_deadlock",
                      SEVERITY_WARNING,
                      {{"would wait here", spot},
                       {"for a rank that would wait here", spot_of(replay, next - rank_count)}}},
                  "only buffering hid a deadlock, in which rank %u would wait in %s %s", spot.rank,
                  checker_call_name(checker, spot.site), what->str);
}

void stalls_resolve(struct replay *replay)
{
    const struct timeline *timeline = replay->checker->timeline;
    CLEANUP(wait_graph_release) struct wait_graph graph = {0};
    build_graph(&graph, replay);
    wait_graph_solve(&graph);
    g_autofree bool *is_unsure = find_unsure_cycles(replay, &graph);
    const struct wait_node *nodes = graph.nodes.items + timeline->rank_count;

    /* Buffering is what let the run go on. A cycle without a send or a collective never happened:
     * it comes of threads whose messages were matched in the wrong order. */
    g_autofree bool *has_buffering = g_new0(bool, graph.nodes.count);
    bool has_relaxed = false;
    for (uint32_t row = 0; row < timeline->row_count; row++) {
        const struct step *step = &replay->players[row].step;
        if (nodes[row].cycle != NO_NODE && step->type != STEP_AWAIT_SEND)
            has_relaxed = has_buffering[nodes[row].cycle] = replay->is_relaxed[step->site] = true;
    }
    for (uint32_t row = 0; row < timeline->row_count; row++) {
        uint32_t cycle = nodes[row].cycle;
        if (cycle != NO_NODE && has_buffering[cycle] && !is_unsure[cycle])
            report_row(replay, &graph, row);
        if (!has_relaxed && replay->players[row].is_blocked)
            replay->is_relaxed[replay->players[row].step.site] = true;
    }
}
