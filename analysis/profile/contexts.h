/* Call stacks by function: a tree in which each node is a function under its callers. Inlined
 * functions count as called. */
#pragma once

#include "formats/int_map.h"
#include "formats/timeline.h"

struct code_function {
    const char *name;   /* `[module]` if it has none */
    const char *module; /* without its folder; may be empty */
    bool is_waiting;    /* a recorded call, or OpenMP's runtime */
    bool is_system;     /* in a library that users do not tune, such as the C library */
};

/* Context 0 is the root, which has no function. */
struct context {
    uint32_t function;
    uint32_t caller;
};

/* Starts zeroed but for `timeline`. It owns the texts, and grows as frames are looked up. */
struct contexts {
    const struct timeline *timeline;
    VECTOR(struct code_function) functions;
    VECTOR(struct context) nodes;
    struct int_map function_by_texts;
    struct int_map node_by_caller_and_function;
    struct int_map node_by_frame;
    GHashTable *call_names;
    GStringChunk *texts;
};

void contexts_release(struct contexts *contexts);

/* Never the root: frame 0 is the function `[unknown]`. */
uint32_t context_of_frame(struct contexts *contexts, uint32_t frame);

static inline struct code_function context_function(const struct contexts *contexts, uint32_t node)
{
    return contexts->functions.items[contexts->nodes.items[node].function];
}

/* How many callers up the innermost function lies that is not the system's; 0 if all are. */
uint32_t context_depth_of_own_code(const struct contexts *contexts, uint32_t node);

/* It stops at the outermost. */
uint32_t context_caller(const struct contexts *contexts, uint32_t node, uint32_t depth);
struct timeline_place frame_caller_place(const struct timeline *timeline, uint32_t frame,
                                         uint32_t depth);

/* Appends the functions from the outermost on. */
void context_append_stack(const struct contexts *contexts, uint32_t node, const char *between,
                          GString *text);
