/* What one form of instruction asks of a core. */
#pragma once

#include "analysis/code/llvm.h"
#include "analysis/cqa/cores.h"

enum {
    MOST_USES = 12,
    MOST_UNITS = 64,
};

/* Units that LLVM's tables lack or get wrong. Theirs follow. */
enum {
    UNIT_DIVIDER,
    UNIT_INTEGER_DIVIDER,
    UNIT_LOADS,
    UNIT_VECTOR_LOADS,
    UNIT_STORES,
    UNIT_ACCESSES,
    OWN_UNITS,
};

#define UNIT_BIT(unit) (UINT64_C(1) << (unit))
#define DIVIDERS (UNIT_BIT(UNIT_DIVIDER) | UNIT_BIT(UNIT_INTEGER_DIVIDER))

/* So many cycles on any of these units. */
struct use {
    uint64_t units;
    float cycles;
};

struct cost {
    bool is_known;
    uint8_t use_count;
    float slots;        /* in the front end */
    float latency;      /* from a register to the result */
    float load_latency; /* from an address to the loaded value */
    struct use uses[MOST_USES];
};

struct units {
    unsigned count;
    const char *names[MOST_UNITS];
    uint64_t families[MOST_UNITS]; /* for each, those that can stand in for it */
    uint64_t of_memory;
};

static inline void cost_add_use(struct cost *cost, uint64_t units, float cycles)
{
    if (cost->use_count < MOST_USES && cycles > 0)
        cost->uses[cost->use_count++] = (struct use){units, cycles};
}

/* An llvm-mca for one look-up. */
MUST_USE struct llvm_tool *costs_start_tool(const struct core *core, enum machine machine,
                                            GError **error);

/* Asks it about each text, which may be empty. The latencies then include those of loads. */
MUST_USE bool costs_look_up(struct llvm_tool *tool, enum machine machine, char *const *texts,
                            size_t count, struct units *units, struct cost *costs, GError **error);
