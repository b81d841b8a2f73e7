/* One instruction, described alike for every machine. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum machine {
    MACHINE_X86_64,
    MACHINE_X86,
    MACHINE_ARM64,
    MACHINES,
};

/* All sizes of a register have one number. */
enum {
    NO_REGISTER,
    FIRST_INTEGER,
    FIRST_VECTOR = FIRST_INTEGER + 32,
    FIRST_MASK = FIRST_VECTOR + 32,
    FIRST_X87 = FIRST_MASK + 16, /* by depth in the stack, after any push and before any pop */
    X87_DEPTH = 8,
    FLAGS = FIRST_X87 + X87_DEPTH,
    CARRY,
    LOADED, /* stands for what the instruction reads from memory */
    REGISTERS,

    MOST_READS = 8,
    MOST_WRITES = 5,
};

#define NO_ADDRESS UINT64_MAX

enum instruction_op {
    OP_OTHER,
    OP_ADD,
    OP_MULTIPLY,
    OP_FUSED,
    OP_DIVIDE,
    OP_ROOT,
    OP_EXTREME, /* minimum or maximum */
    OP_COMPARE,
    OP_LOGIC,
    OP_SHIFT,
    OP_SELECT,
    OP_CONVERT,
    OP_ADDRESS,
    LAST_COMPUTING_OP = OP_ADDRESS,
    OP_SHUFFLE,
    OP_MOVE, /* also a load or a store */
    OP_ZERO, /* such as `xor` of a register with itself */
    OP_SWAP, /* of two x87 registers */
    OP_NOTHING,
    OP_BRANCH,
    OP_OPAQUE, /* its time depends on more than the core, or it could not be decoded */
};

enum flow {
    FLOW_ON,
    FLOW_CALL,
    FLOW_BRANCH,
    FLOW_JUMP,
    FLOW_RETURN,
    FLOW_STOP,
};

/* base + index * factor * scale + constant. An absent factor counts as 1. */
struct sum {
    int64_t constant;
    int32_t scale;
    uint8_t base;
    uint8_t index;
    uint8_t factor;
};

struct instruction {
    uint64_t address;
    uint64_t target;  /* NO_ADDRESS if it is computed */
    uint64_t form;    /* the same for all that cost the same */
    const char *name; /* lasts for good */
    struct sum place; /* in memory, if it loads or stores */
    struct sum value; /* the result, if `has_sum`; a compared constant is here too */
    struct sum step;  /* the new value of its base, for one that also moves a pointer */
    uint32_t cost;    /* for the model to fill in */
    uint16_t access_bytes;
    uint8_t size_bytes;
    uint8_t operation;
    uint8_t flow;
    uint8_t element_bits;
    uint8_t lanes;     /* 1 for a scalar */
    uint8_t key_input; /* a divisor, what is subtracted, or what a fused operation adds to */
    uint8_t reads[MOST_READS]; /* apart from the place; both lists end at NO_REGISTER */
    uint8_t writes[MOST_WRITES];
    int8_t x87_growth;
    bool loads : 1;
    bool stores : 1;
    bool has_sum : 1;
    bool has_constant : 1;
    bool negates_key : 1;
    bool is_signed : 1;  /* of a load that widens */
    bool is_float : 1;   /* by its name: a move may carry either kind */
    bool in_vectors : 1; /* it uses the floating-point or vector registers */
    bool is_gather : 1;  /* or a scatter */
    bool is_old : 1;     /* x87 or SSE, where AVX has a wider form */
    bool is_ordered : 1; /* it takes its lanes one after another */
};

static inline uint8_t stack_pointer(enum machine machine)
{
    return FIRST_INTEGER + (machine == MACHINE_ARM64 ? 31 : 4);
}

static inline uint8_t frame_pointer(enum machine machine)
{
    return FIRST_INTEGER + (machine == MACHINE_ARM64 ? 29 : 5);
}

static inline unsigned instruction_bits(const struct instruction *instruction)
{
    return (unsigned)instruction->element_bits * instruction->lanes;
}

/* A fused operation counts twice. */
static inline unsigned instruction_flops(const struct instruction *instruction)
{
    enum instruction_op operation = instruction->operation;
    bool is_flop = instruction->is_float && operation >= OP_ADD && operation <= OP_ROOT;
    return is_flop * instruction->lanes * (operation == OP_FUSED ? 2U : 1U);
}

static inline bool instruction_accesses(const struct instruction *instruction)
{
    return instruction->loads || instruction->stores;
}

static inline bool register_listed(const uint8_t *list, int capacity, uint8_t number)
{
    for (int at = 0; at < capacity && list[at]; at++) {
        if (list[at] == number)
            return true;
    }
    return false;
}

static inline void register_list_add(uint8_t *list, int capacity, uint8_t number)
{
    int at = 0;
    while (at < capacity && list[at] && list[at] != number)
        at++;
    if (at < capacity)
        list[at] = number;
}

#define ADD_READ(instruction, number) register_list_add((instruction)->reads, MOST_READS, number)
#define ADD_WRITE(instruction, number) register_list_add((instruction)->writes, MOST_WRITES, number)
#define WRITES(instruction, number) register_listed((instruction)->writes, MOST_WRITES, number)

/* For walking either list. */
#define EACH_REGISTER(at, list)                                                                    \
    for (const uint8_t *(at) = (list); (at) < (list) + sizeof(list) && *(at); (at)++)
