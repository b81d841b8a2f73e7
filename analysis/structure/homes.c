#include "analysis/structure/homes.h"

struct offer {
    int64_t time_ns;
    uint32_t level;
    struct edge edge;
};

struct settling {
    struct homes *homes;
    const struct source_rows *rows;
    GSequence *offers; /* the best first */
};

static int compare_offers(const void *left, const void *right, G_GNUC_UNUSED void *data)
{
    const struct offer *one = left, *other = right;
    int64_t keys[][2] = {{other->time_ns, one->time_ns},
                         {one->level, other->level},
                         {one->edge.call, other->edge.call},
                         {one->edge.callee, other->edge.callee}};
    return compare_keys(keys, G_N_ELEMENTS(keys));
}

static void move_in(struct settling *work, uint32_t procedure, uint32_t home, uint32_t level)
{
    const struct node *nodes = work->rows->code->nodes.items;
    const EdgeVector *edges = &work->homes->edges;
    work->homes->by_node[procedure] = home;
    for (size_t at = edges_first(edges, procedure);
         level < DEEPEST_CALLS && at < edges->count && edges->items[at].call < nodes[procedure].end;
         at++) {
        struct edge edge = edges->items[at];
        struct offer offer = {MIN(rows_time(work->rows, edge.call).total_ns,
                                  rows_time(work->rows, edge.callee).total_ns),
                              level + 1, edge};
        if (nodes[edge.call].unit == procedure && work->homes->by_node[edge.callee] == HOME_NONE)
            g_sequence_insert_sorted(work->offers, g_memdup2(&offer, sizeof offer), compare_offers,
                                     NULL);
    }
}

static void take_offers(struct settling *work)
{
    while (!g_sequence_is_empty(work->offers)) {
        struct offer best =
            *(const struct offer *)g_sequence_get(g_sequence_get_begin_iter(work->offers));
        g_sequence_remove(g_sequence_get_begin_iter(work->offers));
        if (work->homes->by_node[best.edge.callee] == HOME_NONE)
            move_in(work, best.edge.callee, best.edge.call, best.level);
    }
}

enum round {
    TIMED_PROGRAMS,
    PROGRAMS,
    UNCALLED,
    THE_REST, /* which call each other */
    ROUNDS,
};

static bool goes_on_top(const struct source_rows *rows, uint32_t node, enum round round,
                        bool is_called)
{
    bool is_program = rows->code->nodes.items[node].kind == NODE_PROGRAM;
    if (rows->options->procedure)
        return rows_want_unit(rows, node);
    return round == TIMED_PROGRAMS ? is_program && rows_time(rows, node).total_ns
           : round == PROGRAMS     ? is_program
                                   : round == THE_REST || !is_called;
}

void homes_list_edges(struct homes *homes, const struct source_rows *rows)
{
    const EdgeVector *lists[] = {&rows->code->edges, &rows->times.seen_edges};
    for (size_t list = 0; list < G_N_ELEMENTS(lists); list++) {
        for (size_t at = 0; at < lists[list]->count; at++)
            *VECTOR_ADD(homes->edges) = lists[list]->items[at];
    }
    edges_sort(&homes->edges);
}

void homes_find(struct homes *homes, const struct source_rows *rows)
{
    const struct code *code = rows->code;
    g_autofree bool *is_called = g_new0(bool, code->nodes.count + 1);
    homes_list_edges(homes, rows);
    for (size_t at = 0; at < homes->edges.count; at++) {
        struct edge edge = homes->edges.items[at];
        is_called[edge.callee] |= code->nodes.items[edge.call].unit != edge.callee;
    }
    homes->by_node = g_new(uint32_t, code->nodes.count + 1);
    memset(homes->by_node, 0xff, code->nodes.count * sizeof *homes->by_node);
    g_autoptr(GSequence) offers = g_sequence_new(g_free);
    struct settling work = {homes, rows, offers};
    for (enum round round = 0; round < ROUNDS; round++) {
        for (uint32_t at = 0; at < code->nodes.count; at++) {
            if (node_is_procedure(&code->nodes.items[at]) && homes->by_node[at] == HOME_NONE &&
                goes_on_top(rows, at, round, is_called[at]))
                move_in(&work, at, HOME_ON_TOP, 0);
            if (round == THE_REST)
                take_offers(&work);
        }
        take_offers(&work);
    }
}

void homes_release(struct homes *homes)
{
    g_free(homes->edges.items);
    g_free(homes->by_node);
}
