/* A cycle is a strongly connected set that stays stuck even if all outside it go on, but for those
 * that ended nodes doom. Finding such sets and dropping what they release alternate until neither
 * changes anything. Each round takes linear time, and rounds past the second are rare. */
#include "analysis/check/mpi/wait_graph.h"

#include "formats/compiler.h"

struct solver {
    struct wait_graph *graph;
    uint32_t count;
    struct wait_lists waiters;
    bool *is_doomed;
    uint32_t *lacking; /* how many more of its targets must change before a node does */
    uint32_t *stack;
    uint32_t depth;
};

static struct wait_lists list_edges(const struct wait_graph *graph, bool is_reversed)
{
    struct wait_lists lists = {g_new0(uint32_t, graph->nodes.count + 2),
                               g_new(uint32_t, graph->edges.count + 1)};
    const struct wait_edge *edges = graph->edges.items;
    for (size_t at = 0; at < graph->edges.count; at++)
        lists.starts[(is_reversed ? edges[at].to : edges[at].from) + 2]++;
    for (size_t node = 0; node < graph->nodes.count; node++)
        lists.starts[node + 2] += lists.starts[node + 1];
    for (size_t at = 0; at < graph->edges.count; at++)
        lists.nodes[lists.starts[(is_reversed ? edges[at].to : edges[at].from) + 1]++] =
            is_reversed ? edges[at].from : edges[at].to;
    return lists;
}

static void release_lists(struct wait_lists *lists)
{
    g_free(lists->starts);
    g_free(lists->nodes);
}

static void set_lacking(struct solver *solver, uint32_t node, uint32_t lacking)
{
    solver->lacking[node] = lacking;
    if (!lacking)
        solver->stack[solver->depth++] = node;
}

/* Passes the change on from the nodes on the stack, within each cycle. */
static void spread(struct solver *solver)
{
    const struct wait_node *nodes = solver->graph->nodes.items;
    while (solver->depth) {
        uint32_t node = solver->stack[--solver->depth];
        EACH_IN_LIST (solver->waiters, node, waiter) {
            if (solver->lacking[*waiter] && nodes[*waiter].cycle == nodes[node].cycle)
                set_lacking(solver, *waiter, solver->lacking[*waiter] - 1);
        }
    }
}

static void find_doomed(struct solver *solver)
{
    const struct wait_graph *graph = solver->graph;
    for (uint32_t node = 0; node < solver->count; node++)
        set_lacking(solver, node,
                    graph->nodes.items[node].need == NEEDS_ALL
                        ? 1
                        : graph->targets.starts[node + 1] - graph->targets.starts[node]);
    spread(solver);
    for (uint32_t node = 0; node < solver->count; node++)
        solver->is_doomed[node] = !solver->lacking[node];
}

static uint32_t count_lacking(const struct solver *solver, uint32_t node)
{
    const struct wait_node *nodes = solver->graph->nodes.items;
    uint32_t inner_count = 0;
    bool has_way_out = false;
    EACH_IN_LIST (solver->graph->targets, node, target) {
        bool is_inner = nodes[*target].cycle == nodes[node].cycle;
        inner_count += is_inner;
        has_way_out |= !is_inner && !solver->is_doomed[*target];
    }
    return nodes[node].need == NEEDS_ALL ? inner_count : !has_way_out;
}

/* Takes out of its cycle each node that could go on. Returns whether there was one. */
static bool release_nodes(struct solver *solver)
{
    struct wait_node *nodes = solver->graph->nodes.items;
    for (uint32_t node = 0; node < solver->count; node++) {
        solver->lacking[node] = 0;
        if (nodes[node].cycle != NO_NODE)
            set_lacking(solver, node, count_lacking(solver, node));
    }
    bool has_released = solver->depth;
    spread(solver);
    for (uint32_t node = 0; node < solver->count; node++)
        nodes[node].cycle = solver->lacking[node] ? nodes[node].cycle : NO_NODE;
    return has_released;
}

/* The nodes of the cycles, in the order in which a depth-first search leaves them. */
static uint32_t order_by_leaving(struct solver *solver, uint32_t *order)
{
    const struct wait_graph *graph = solver->graph;
    const struct wait_node *nodes = graph->nodes.items;
    g_autofree uint32_t *taken_counts = g_new0(uint32_t, solver->count); /* plus 1 once it is met */
    uint32_t count = 0;
    for (uint32_t first = 0; first < solver->count; first++) {
        if (nodes[first].cycle == NO_NODE || taken_counts[first])
            continue;
        taken_counts[first] = 1;
        for (solver->stack[solver->depth++] = first; solver->depth;) {
            uint32_t node = solver->stack[solver->depth - 1];
            uint32_t at = graph->targets.starts[node] + taken_counts[node]++ - 1;
            if (at == graph->targets.starts[node + 1]) {
                order[count++] = solver->stack[--solver->depth];
                continue;
            }
            uint32_t target = graph->targets.nodes[at];
            if (nodes[target].cycle != NO_NODE && !taken_counts[target])
                taken_counts[solver->stack[solver->depth++] = target] = 1;
        }
    }
    return count;
}

/* Kosaraju's way to the strongly connected sets. */
static void split_cycles(struct solver *solver)
{
    struct wait_node *nodes = solver->graph->nodes.items;
    g_autofree uint32_t *order = g_new(uint32_t, solver->count);
    g_autofree bool *is_placed = g_new0(bool, solver->count);
    for (uint32_t at = order_by_leaving(solver, order); at--;) {
        if (is_placed[order[at]])
            continue;
        is_placed[order[at]] = true;
        for (solver->stack[solver->depth++] = order[at]; solver->depth;) {
            uint32_t node = solver->stack[--solver->depth];
            nodes[node].cycle = order[at];
            EACH_IN_LIST (solver->waiters, node, waiter) {
                if (nodes[*waiter].cycle != NO_NODE && !is_placed[*waiter])
                    is_placed[solver->stack[solver->depth++] = *waiter] = true;
            }
        }
    }
}

/* A node that is left with no target in its cycle is only doomed. */
static bool find_nexts(struct wait_graph *graph)
{
    struct wait_node *nodes = graph->nodes.items;
    bool has_cycle = false;
    for (uint32_t node = 0; node < graph->nodes.count; node++) {
        nodes[node].next = NO_NODE;
        EACH_IN_LIST (graph->targets, node, target) {
            if (nodes[node].next == NO_NODE && nodes[node].cycle != NO_NODE &&
                nodes[*target].cycle == nodes[node].cycle)
                nodes[node].next = *target;
        }
        nodes[node].cycle = nodes[node].next == NO_NODE ? NO_NODE : nodes[node].cycle;
        has_cycle |= nodes[node].cycle != NO_NODE;
    }
    return has_cycle;
}

bool wait_graph_solve(struct wait_graph *graph)
{
    uint32_t count = (uint32_t)graph->nodes.count;
    g_autofree bool *is_doomed = g_new(bool, count);
    g_autofree uint32_t *lacking = g_new(uint32_t, count), *stack = g_new(uint32_t, count);
    struct solver solver = {graph, count, list_edges(graph, true), is_doomed, lacking, stack};
    graph->targets = list_edges(graph, false);
    find_doomed(&solver);
    release_nodes(&solver);
    for (uint32_t node = 0; node < count; node++)
        graph->nodes.items[node].is_stuck = graph->nodes.items[node].cycle != NO_NODE;
    do
        split_cycles(&solver);
    while (release_nodes(&solver));
    release_lists(&solver.waiters);
    return find_nexts(graph);
}

void wait_graph_release(struct wait_graph *graph)
{
    g_free(graph->nodes.items);
    g_free(graph->edges.items);
    release_lists(&graph->targets);
}

uint32_t wait_graph_next_below(const struct wait_graph *graph, uint32_t node, uint32_t limit)
{
    do
        node = graph->nodes.items[node].next;
    while (node != NO_NODE && node >= limit);
    return node;
}
