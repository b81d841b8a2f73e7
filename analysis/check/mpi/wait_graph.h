/* Who waits for whom, where a node needs either all of its targets to go on, or any one of them.
 * So a node that needs all of none is free, and one that needs any of none has ended. */
#pragma once

#include "formats/vector.h"

#include <stdbool.h>
#include <stdint.h>

#define NO_NODE UINT32_MAX

enum wait_need {
    NEEDS_ALL,
    NEEDS_ANY,
};

struct wait_node {
    enum wait_need need;
    /* wait_graph_solve() sets these. */
    bool is_stuck;  /* it can never go on */
    uint32_t cycle; /* the same in nodes that hold each other up whatever the rest do; or NO_NODE */
    uint32_t next;  /* its first target in its cycle */
};

struct wait_edge {
    uint32_t from;
    uint32_t to;
};

/* For each node, a stretch of `nodes`: from `starts[node]` to `starts[node + 1]`. */
struct wait_lists {
    uint32_t *starts;
    uint32_t *nodes;
};

#define EACH_IN_LIST(lists, node, each)                                                            \
    for (const uint32_t *(each) = (lists).nodes + (lists).starts[node];                            \
         (each) < (lists).nodes + (lists).starts[(node) + 1]; (each)++)

/* A zeroed one is empty. */
struct wait_graph {
    VECTOR(struct wait_node) nodes;
    VECTOR(struct wait_edge) edges;
    struct wait_lists targets; /* once it is solved */
};

/* Nodes count from 0. */
static inline uint32_t wait_graph_add(struct wait_graph *graph, enum wait_need need)
{
    *VECTOR_ADD(graph->nodes) = (struct wait_node){need};
    return (uint32_t)graph->nodes.count - 1;
}

static inline void wait_graph_link(struct wait_graph *graph, uint32_t from, uint32_t to)
{
    *VECTOR_ADD(graph->edges) = (struct wait_edge){from, to};
}

/* Once for a graph. Returns whether it has a cycle. */
bool wait_graph_solve(struct wait_graph *graph);
void wait_graph_release(struct wait_graph *graph);

/* The first of the nodes below `limit` that follows one in its cycle, or NO_NODE. */
uint32_t wait_graph_next_below(const struct wait_graph *graph, uint32_t node, uint32_t limit);
