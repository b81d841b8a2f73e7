/* What has to be known of an x86-64 function before any of it is copied or overwritten. */
#pragma once

#include "analysis/code/graph.h"

/* As x86 numbers them. */
enum {
    RAX,
    RCX,
    RSP = 4,
};

/* What moving an instruction takes. */
struct mobility {
    uint16_t registers;   /* the integer ones that it uses, but for rsp as an address's base */
    uint8_t opcode;       /* of a conditional jump */
    uint8_t rip_offset;   /* of a displacement from rip, or 0 */
    uint8_t modrm_offset; /* if it has an address from rsp, or else 0 */
    uint8_t displacement_bytes;
    int32_t displacement;
    /* It only ever runs in its own place. So a call keeps the return address by which exceptions,
     * debuggers and the core's predictor know it. */
    bool stays;
};

enum {
    IS_TARGET = 1,
    IS_OUTSIDERS_TARGET = 2, /* as from a `.cold` part */
};

struct function {
    struct graph graph;
    const uint8_t *bytes;
    struct mobility *moves; /* by instruction */
    uint8_t *targets;       /* by byte */
    bool *is_reached;       /* by block: from the function's start, without an exception */
    bool has_unknown_jump;  /* so any instruction may be a target */
};

/* Adds every address that code of another function may jump to, and perhaps some more. */
void find_outsiders_targets(struct int_map *targets, const struct binary *binary);

/* False if it is not all instructions. `function` starts zeroed, and needs function_release(). */
bool function_read(struct function *function, struct code_reader *reader,
                   const struct routine *routine, const struct int_map *outsiders_targets);
void function_release(struct function *function);

static inline uint8_t function_targets_at(const struct function *function, uint32_t instruction)
{
    const struct graph *graph = &function->graph;
    return function
        ->targets[graph->instructions.items[instruction].address - graph->routine->address];
}
