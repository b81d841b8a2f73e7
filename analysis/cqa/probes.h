/* Patterns of typical instructions: to time them, and to ask what a vectorised loop would use. */
#pragma once

#include "analysis/code/instruction.h"

#include <glib.h>

enum probe_shapes {
    IN_INTEGERS = 0,
    AS_SCALAR = 1,
    AS_128 = 2,
    AS_256 = 4,
    AS_512 = 8,
    AS_VECTOR = AS_128 | AS_256 | AS_512,
    AS_ANY = AS_SCALAR | AS_VECTOR,

    ONLY_32 = 16, /* otherwise with elements of both 32 and 64 bits */
    ONLY_64 = 32,
    UNCHAINED = 64, /* its result is not its own next input, so it has no latency */
    CHAINED = 128,  /* only its latency means something */
};

/* Capitals in a pattern stand for:
 *   D, K  the vector register that changes and a constant one; X, Y the same two as 128 bits
 *   H     D as 256 bits
 *   R, C  the same two among the integers
 *   Z, N  a spare vector, and one of zeros; W is D as Arm's loads name it
 *   A     an address
 *   P, T  a mnemonic's letters for the shape and the element; I is the latter for integers
 *   M     SVE's predicate */
struct probe {
    const char *x86;
    const char *arm; /* either may be NULL */
    unsigned shapes;
    const char *key; /* for a mechanism; otherwise its last instruction tells */
};

struct probe_shape {
    enum machine machine;
    unsigned vector_bits; /* 0 for a scalar */
    unsigned element_bits;
    unsigned number; /* of the register that changes, from 0 */
};

enum {
    PROBE_VECTORS = 12,
    PROBE_INTEGERS = 8,
};

/* What a vectorised loop is made of. They are the first probes. */
enum typical {
    TYPICAL_ADD,
    TYPICAL_MULTIPLY,
    TYPICAL_FUSED,
    TYPICAL_DIVIDE,
    TYPICAL_ROOT,
    TYPICAL_EXTREME,
    TYPICAL_INTEGER,
    TYPICAL_SHUFFLE,
    TYPICAL_LOAD,
    TYPICAL_STORE,
    TYPICALS,
};

/* They end with one that has no pattern at all. */
extern const struct probe probes[];

void probe_append(GString *text, const char *pattern, struct probe_shape shape);
