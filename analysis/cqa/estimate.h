/* Cycles for one pass with all data in the first cache, as it is or as it might be. */
#pragma once

#include "analysis/cqa/pass.h"

enum bound {
    BOUND_CHAIN,
    BOUND_DIVIDER,
    BOUND_PORTS,
    BOUND_FRONT_END,
    BOUND_WINDOW,
    BOUND_CALLS,
    BOUNDS,
};

enum change {
    VECTORISED = 1,
    UNIT_STRIDES = 2,
    UNCHAINED_DATA = 4,
    NO_MEMORY = 8,
    NO_ARITHMETIC = 16,
    NO_STACK = 32,
    HOISTED_DIVISIONS = 64,
};

struct estimate {
    double cycles; /* for the work that one pass does now */
    enum bound bound;
    uint64_t busiest_units;
    int slowest_chain;
};

struct estimate estimate_pass(const struct pass *pass, unsigned changes);

/* The usual cycles of a function of the maths library, or 0 for any other. */
double maths_call_cycles(const char *symbol);

static inline bool step_is_hoistable(const struct step *step)
{
    return step->instruction->operation == OP_DIVIDE && step->instruction->is_float &&
           step->has_fixed_key;
}
