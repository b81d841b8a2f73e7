/* Which of a function's instructions are copied, and where jumps lead from it into the copy. */
#pragma once

#include "analysis/trips/function.h"
#include "formats/trips_layout.h"

enum {
    IN_MEMORY = UINT8_MAX,
};

struct counted_loop {
    uint32_t loop;       /* of the graph */
    uint32_t number;     /* in the plan */
    uint32_t trip_start; /* the instruction before which a trip is counted */
    uint8_t counter;     /* a register that the loop leaves alone, or IN_MEMORY */
    bool may_recurse;
    uint32_t block_count;
    uint32_t block_starts[MAX_COUNTED_BLOCKS]; /* the instructions whose runs are counted too */
};

enum {
    IS_COPIED = 1,
    IS_PATCHED = 2,  /* a jump to its copy starts at it */
    IS_COVERED = 4,  /* by such a jump */
    IS_BYPASSED = 8, /* it may also run in the original, as after a call */
};

/* It starts zeroed but for the function. Release it with g_free(detour.marks). */
struct detour {
    const struct function *function;
    struct counted_loop loops[MAX_PLANNED_LOOPS]; /* each before those inside it */
    uint32_t loop_count;
    uint8_t *marks; /* by instruction */
};

#define EACH_COUNTED(counted, detour)                                                              \
    for (const struct counted_loop *(counted) = (detour)->loops;                                   \
         (counted) < (detour)->loops + (detour)->loop_count; (counted)++)

/* False, with nothing changed, if not every entry and trip could be seen without risk. */
bool detour_add_loop(struct detour *detour, uint32_t loop, uint32_t number);

static inline uint32_t counted_header(const struct graph *graph, const struct counted_loop *counted)
{
    return graph->blocks.items[graph->loops.items[counted->loop].header].first;
}

/* `instruction` may be NOWHERE. */
static inline bool counted_holds(const struct graph *graph, const struct counted_loop *counted,
                                 uint32_t instruction)
{
    return instruction != NOWHERE &&
           loop_holds(graph, counted->loop, graph_block_of(graph, instruction));
}

/* How many of the loops around the instruction count in a register. */
unsigned detour_borrower_count(const struct detour *detour, uint32_t instruction);
