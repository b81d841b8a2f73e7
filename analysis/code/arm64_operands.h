/* The operands of an Arm64 instruction, read from LLVM's text of it. */
#pragma once

#include "analysis/code/instruction.h"

enum {
    MOST_ARM64_OPERANDS = 12,
};

struct arm64_operand {
    uint8_t number; /* NO_REGISTER for a constant, and for the zero register */
    char kind;      /* the register's letter, or # */
    uint8_t element_bits;
    uint8_t lanes;
    uint8_t shift;
    bool is_lane;      /* v1.d[1] */
    bool is_merging;   /* p0/m */
    bool is_listed;    /* in braces */
    bool is_bracketed; /* a part of the address */
    bool is_shifted_down;
    int64_t constant;
};

struct arm64_operands {
    struct arm64_operand items[MOST_ARM64_OPERANDS];
    int count;
    int64_t multiplier;  /* of `mul #4`, or 1 */
    bool counts_vectors; /* `mul vl` */
    bool steps_first;    /* `]!` */
    uint64_t shape;      /* a hash of all but the numbers */
};

void arm64_operands_read(struct arm64_operands *operands, const char *text, unsigned scalable_bits);
unsigned arm64_letter_bits(char letter);
