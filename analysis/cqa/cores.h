/* The processor cores that have a model, and what LLVM's tables do not say of them. */
#pragma once

#include "analysis/code/instruction.h"
#include "formats/error.h"

enum maker {
    MAKER_INTEL,
    MAKER_AMD,
    MAKER_ARM,
};

enum core_trait {
    CORE_ELIMINATES_COPIES = 1 << 0,
    CORE_FETCHES_TWO_LINES = 1 << 1, /* of decoded instructions, in a cycle */
    CORE_IS_CHECKED = 1 << 2,        /* against loops that were timed on it */
};

/* Cycles of one kind of instruction, or of one mechanism. Either is negative if it is unknown. */
struct figure {
    const char *key;
    float latency;
    float throughput;
};

struct core {
    const char *name; /* LLVM's, and the one that compilers take */
    const char *title;
    enum maker maker;
    unsigned width;       /* operations that enter it in a cycle */
    unsigned window;      /* operations that can wait for their inputs */
    unsigned vector_bits; /* of the widest that is worth using */
    unsigned traits;
    float gather_cycles;          /* the least for each lane */
    const struct figure *figures; /* may be NULL; they end with a NULL key */
    const char *borrowed_from;
};

/* A core, with what was assumed to arrive at it. */
struct core_choice {
    const struct core *core;
    bool is_nearest; /* the CPU itself has no model */
};

/* Any letter case, and some common other names. NULL, with `error` naming the nearest. */
const struct core *core_find(const char *name, GError **error);

/* NULL after the last. */
const struct core *core_at(size_t index);

/* By the names and numbers of /proc/cpuinfo. For Arm, `family` is the implementer and `model` the
 * part. */
struct core_choice core_identify(const char *vendor, unsigned family, unsigned model);
struct core_choice core_of_host(void);

/* `wanted` if it runs such code, and otherwise a common one that does. */
struct core_choice core_for_machine(struct core_choice wanted, enum machine machine);

extern const struct figure zen3_figures[], zen5_figures[];
