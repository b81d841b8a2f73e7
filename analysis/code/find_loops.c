/* Finds nested loops in one depth-first walk, also those with several entries: the method of Wei,
 * Mao, Zou and Chen, "A New Algorithm for Identifying Loops in Decompilation" (2007). */
#include "analysis/code/graph.h"

enum {
    MAX_MEMBERS = 1 << 24,
};

struct node {
    uint32_t tree;     /* counts the roots from 1; 0 until it is visited */
    uint32_t position; /* on the walk's path, from 1; 0 once it is left */
    uint32_t header;   /* of the innermost loop around it, apart from its own */
    uint32_t next_edge;
    uint32_t size; /* for a header: its loop and those inside; otherwise 0 */
    uint32_t loop;
    uint32_t next_inner;
};

struct walk {
    struct graph *graph;
    struct node *nodes;
    IndexVector path;
    uint32_t *by_order;
    uint32_t unordered_count;
};

/* Weaves `header` into the block's chain of headers, which is sorted by their positions. */
static void add_header(struct node *nodes, uint32_t block, uint32_t header)
{
    while (header != NOWHERE && block != header) {
        uint32_t known = nodes[block].header;
        if (known == NOWHERE || nodes[known].position < nodes[header].position) {
            nodes[block].header = header;
            block = header;
            header = known;
        } else {
            block = known;
        }
    }
}

static void enter(struct walk *walk, uint32_t block, uint32_t tree)
{
    *VECTOR_ADD(walk->path) = block;
    walk->nodes[block] = (struct node){tree, (uint32_t)walk->path.count, NOWHERE};
}

/* A later root, such as an exception's handler or padding, adds nothing to an earlier one's loops.
 */
static void walk_from(struct walk *walk, uint32_t root, uint32_t tree)
{
    struct node *nodes = walk->nodes;
    for (enter(walk, root, tree); walk->path.count;) {
        uint32_t block = walk->path.items[walk->path.count - 1];
        struct block *record = &walk->graph->blocks.items[block];
        if (nodes[block].next_edge == record->edge_count) {
            nodes[block].position = 0;
            walk->by_order[record->order = --walk->unordered_count] = block;
            if (--walk->path.count)
                add_header(nodes, walk->path.items[walk->path.count - 1], nodes[block].header);
            continue;
        }
        uint32_t next = walk->graph->edges.items[record->first_edge + nodes[block].next_edge++];
        if (!nodes[next].tree) {
            enter(walk, next, tree);
        } else if (nodes[next].tree == tree) {
            nodes[next].size |= nodes[next].position != 0;
            while (next != NOWHERE && !nodes[next].position)
                next = nodes[next].header;
            add_header(nodes, block, next);
        }
    }
}

/* Headers come in order, and so an outer one before those inside it. */
static void number_loops(struct walk *walk)
{
    struct graph *graph = walk->graph;
    struct node *nodes = walk->nodes;
    for (size_t order = graph->blocks.count; order--;) {
        const struct node *node = &nodes[walk->by_order[order]];
        *(node->header == NOWHERE ? &walk->unordered_count : &nodes[node->header].size) +=
            node->size;
    }
    VECTOR_RESERVE(graph->loops, walk->unordered_count);
    graph->loops.count = walk->unordered_count;
    for (uint32_t order = 0, next_outermost = 0; order < graph->blocks.count; order++) {
        uint32_t block = walk->by_order[order];
        struct node *node = &nodes[block];
        uint32_t parent = node->header == NOWHERE ? NOWHERE : nodes[node->header].loop;
        node->loop = parent;
        if (node->size) {
            uint32_t *next = parent == NOWHERE ? &next_outermost : &nodes[node->header].next_inner;
            node->loop = *next;
            node->next_inner = node->loop + 1;
            *next += node->size;
            graph->loops.items[node->loop] = (struct loop){
                block, parent, parent == NOWHERE ? 0 : graph->loops.items[parent].depth + 1, *next};
        }
        graph->blocks.items[block].loop = node->loop;
    }
}

static bool list_members(struct walk *walk)
{
    struct graph *graph = walk->graph;
    struct loop *loops = graph->loops.items;
    for (size_t block = 0; block < graph->blocks.count; block++) {
        if (graph->blocks.items[block].loop != NOWHERE)
            loops[graph->blocks.items[block].loop].member_count++;
    }
    size_t total = 0;
    for (size_t loop = graph->loops.count; loop--;) {
        if (loops[loop].parent != NOWHERE)
            loops[loops[loop].parent].member_count += loops[loop].member_count;
        loops[loop].first_member = (uint32_t)total;
        total += loops[loop].member_count;
        loops[loop].member_count = 0;
    }
    if (total > MAX_MEMBERS)
        return false;
    VECTOR_RESERVE(graph->members, total);
    graph->members.count = total;
    for (size_t order = 0; order < graph->blocks.count; order++) {
        uint32_t block = walk->by_order[order];
        for (uint32_t loop = graph->blocks.items[block].loop; loop != NOWHERE;
             loop = loops[loop].parent)
            graph->members.items[loops[loop].first_member + loops[loop].member_count++] = block;
    }
    return true;
}

static void find_entrances(struct walk *walk)
{
    struct graph *graph = walk->graph;
    g_autofree uint32_t *counts = g_new0(uint32_t, graph->blocks.count);
    for (uint32_t block = 0; block < graph->blocks.count; block++) {
        EACH_SUCCESSOR (next, graph, block) {
            struct block *later = &graph->blocks.items[*next];
            if (walk->nodes[*next].tree == walk->nodes[block].tree &&
                later->order > graph->blocks.items[block].order)
                later->entrance = counts[*next]++ ? NOWHERE : block;
        }
    }
}

bool graph_find_loops(struct graph *graph)
{
    uint32_t count = (uint32_t)graph->blocks.count;
    g_autofree struct node *nodes = g_new0(struct node, count);
    g_autofree uint32_t *by_order = g_new0(uint32_t, count);
    struct walk walk = {graph, nodes, .by_order = by_order, count};
    for (uint32_t root = 0, tree = 0; root < count; root++) {
        if (!nodes[root].tree)
            walk_from(&walk, root, ++tree);
    }
    g_free(walk.path.items);
    number_loops(&walk);
    find_entrances(&walk);
    if (list_members(&walk))
        return true;
    graph->loops.count = 0;
    for (uint32_t block = 0; block < count; block++)
        graph->blocks.items[block].loop = NOWHERE;
    return false;
}
