/* The ways through one pass of a loop. Each goes through an inner loop at most once. */
#pragma once

#include "analysis/code/graph.h"

enum {
    MOST_CHOSEN_PATHS = 8,
};

struct path {
    uint32_t first; /* among the blocks */
    uint32_t count;
    double share; /* of the passes, if each branch goes either way as often */
};

/* A zeroed one is empty, and keeps its memory from one loop to the next. */
struct paths {
    double total_count;
    /* Those through a compiler's slow case, as of a negative root, are left out. May be NULL. */
    const struct instruction *rare_call;
    uint32_t exit_count;
    VECTOR(struct path) chosen; /* all, or a sample */
    IndexVector blocks;
    VECTOR(double) counts; /* by block: the ways from it to the end of a pass */
};

void paths_find(struct paths *paths, const struct graph *graph, struct code_reader *reader,
                uint32_t loop);
void paths_release(struct paths *paths);
