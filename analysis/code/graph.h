/* A function's control flow: its instructions, its blocks and its nested loops. */
#pragma once

#include "analysis/code/binary.h"
#include "analysis/code/decoder.h"

#define NOWHERE UINT32_MAX

enum {
    MAX_FUNCTION_INSTRUCTIONS = 1 << 22,
};

typedef VECTOR(uint32_t) IndexVector;

struct block {
    uint32_t first; /* instruction */
    uint32_t end;
    uint32_t first_edge; /* the block that it falls into, if any, comes first */
    uint32_t edge_count;
    uint32_t loop;     /* the innermost that holds it, or NOWHERE */
    uint32_t order;    /* every edge but a loop's way back leads to a higher one */
    uint32_t entrance; /* its only predecessor of a lower order, or NOWHERE */
    bool has_unknown_jump;
};

/* A loop comes before those inside it. */
struct loop {
    uint32_t header;
    uint32_t parent;
    uint32_t depth; /* 0 for an outermost one */
    uint32_t end;   /* the first later loop that is not inside it */
    uint32_t first_member;
    uint32_t member_count; /* its blocks by order, with those of inner loops */
};

/* A zeroed one is empty. */
struct graph {
    const struct routine *routine;
    VECTOR(struct instruction) instructions;
    VECTOR(struct block) blocks;
    IndexVector edges;
    VECTOR(struct loop) loops;
    IndexVector members;
};

/* What the functions of one binary share. It starts zeroed but for the first two. */
struct code_reader {
    const struct binary *binary;
    struct decoder *decoder;
    struct int_map endings; /* for each called address: whether it never returns */
};

/* False, and without loops, if the function is past the limits on size or nesting. */
bool graph_build(struct graph *graph, struct code_reader *reader, const struct routine *routine);
void graph_release(struct graph *graph);
bool graph_has_frame_pointer(const struct graph *graph, enum machine machine);

/* The instruction that starts at the address, or NOWHERE. */
uint32_t graph_instruction_at(const struct graph *graph, uint64_t address);
uint32_t graph_block_of(const struct graph *graph, uint32_t instruction);

static inline bool loop_holds(const struct graph *graph, uint32_t loop, uint32_t block)
{
    uint32_t inner = graph->blocks.items[block].loop;
    return inner >= loop && inner < graph->loops.items[loop].end;
}

static inline bool loop_is_innermost(const struct graph *graph, uint32_t loop)
{
    return graph->loops.items[loop].end == loop + 1;
}

static inline uint64_t block_address(const struct graph *graph, uint32_t block)
{
    return graph->instructions.items[graph->blocks.items[block].first].address;
}

#define EACH_SUCCESSOR(next, graph, block)                                                         \
    for (const uint32_t *(next) = (graph)->edges.items + (graph)->blocks.items[block].first_edge,  \
                        *end_ = (next) + (graph)->blocks.items[block].edge_count;                  \
         (next) != end_; (next)++)

#define EACH_MEMBER(block, graph, loop)                                                            \
    for (const uint32_t *(block) =                                                                 \
             (graph)->members.items + (graph)->loops.items[loop].first_member,                     \
                        *last_ = (block) + (graph)->loops.items[loop].member_count;                \
         (block) != last_; (block)++)

/* The steps of graph_build(). The first adds the instructions that a computed jump may reach. */
bool graph_read_jump_table(const struct graph *graph, const struct binary *binary, uint32_t jump,
                           IndexVector *targets);
bool graph_find_loops(struct graph *graph);
