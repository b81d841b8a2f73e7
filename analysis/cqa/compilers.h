/* The compiler that built a function, and how to ask it for things. */
#pragma once

#include <stdbool.h>

struct compiler {
    bool is_fortran;
    bool tells_options; /* the next three are known only then */
    bool is_unoptimised;
    bool may_vectorise;
    bool targets_cpu;
    const char *vectorise; /* options */
    const char *reorder;
    const char *reciprocals;
    const char *vector_maths;
    const char *plain_complex;
    const char *speculate;
    const char *target; /* takes a CPU's name */
    const char *full_width;
    const char *accumulators;
    const char *simd;
    const char *simd_option;
    const char *parallel;
};

/* By DWARF's producer, or an ELF file's comment. GCC if it says nothing. */
struct compiler compiler_of(const char *producer, const char *source_file, bool is_arm);

/* The caller frees it. */
char *advice_on_threads(const char *producer, const char *source_file, unsigned core_count);
