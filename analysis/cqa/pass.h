/* One pass of a loop along one path, as if it were repeated for ever. */
#pragma once

#include "analysis/code/paths.h"
#include "analysis/cqa/model.h"

enum access {
    ACCESS_NONE,
    ACCESS_STACK, /* a spill, or a variable of an unoptimised build */
    ACCESS_FIXED,
    ACCESS_UNIT, /* with its neighbours in the pass, it leaves no gaps */
    ACCESS_STRIDED,
    ACCESS_INDIRECT,
};

enum {
    LONG_DOUBLE_BYTES = 10, /* of x87, before padding */
};

/* A stride of more than this is one that only the running program knows. */
#define LONGEST_KNOWN_STRIDE (INT64_C(1) << 31)

struct step {
    const struct instruction *instruction;
    const struct cost *cost;
    const char *callee;
    uint64_t address; /* made up, as if each pointer had an aligned array of its own */
    int64_t stride_bytes;
    float width_share; /* of a full vector, that it fills */
    uint8_t access;
    bool is_taken;      /* the next lies elsewhere */
    bool is_counter;    /* its result goes up or down evenly, or stays */
    bool has_fixed_key; /* its divisor is the same in every pass */
    bool is_control;    /* it serves only addresses, counters and branches */
    bool computes;      /* on data */
    bool is_packed;
    bool follows_arrays; /* it depends on what this pass loaded from them */
    bool is_fused;       /* a comparison that is one operation with its branch */
};

enum link {
    LINK_VALUE,
    LINK_KEY, /* the value is the instruction's key input */
    LINK_ADDRESS,
    LINK_MEMORY,
};

/* Nodes are the steps, and then for each step the pointer that it moves. */
struct dependence {
    uint32_t from;
    uint32_t to;
    float latency;
    uint16_t distance; /* in passes */
    uint8_t link;
};

/* The slowest cycle of dependences. */
struct chain {
    double cycles;
    IndexVector dependences;
};

enum {
    CHAIN_OF_COUNTERS,
    CHAIN_OF_DATA,
    CHAINS,
};

/* It starts zeroed, and keeps its memory from one path to the next. */
struct pass {
    const struct model *model;
    VECTOR(struct step) steps;
    VECTOR(struct dependence) dependences; /* in the order of the steps that they lead to */
    struct chain chains[CHAINS];
    double window_cycles;
    const struct step *reduction;  /* a step of a result that only accumulates, or NULL */
    const struct step *recurrence; /* a step of any other that a later pass needs, or NULL */
    struct int_map memory;
    struct int_map streams;
};

void pass_build(struct pass *pass, const struct model *model, const struct graph *graph,
                struct code_reader *reader, const uint32_t *blocks, uint32_t block_count);
void pass_release(struct pass *pass);

static inline struct step *pass_step_of(const struct pass *pass, uint32_t node)
{
    return &pass->steps.items[node < pass->steps.count ? node : node - pass->steps.count];
}

#define EACH_STEP(at, pass)                                                                        \
    for (struct step * (at) = (pass)->steps.items;                                                 \
         (at) < (pass)->steps.items + (pass)->steps.count; (at)++)

static inline bool step_walks_memory(const struct step *step)
{
    return step->access >= ACCESS_UNIT;
}

/* For a state by register: x87's move as its stack grows, before an instruction, and as it shrinks
 * or is swapped, after one. */
void x87_begin(uint64_t *by_register, const struct instruction *instruction);
void x87_end(uint64_t *by_register, const struct instruction *instruction);

/* The steps of pass_build(), in order. */
void pass_follow_values(struct pass *pass, const struct graph *graph, uint32_t header);
void pass_find_dependences(struct pass *pass);
void pass_find_chains(struct pass *pass);
void pass_find_carried(struct pass *pass);
