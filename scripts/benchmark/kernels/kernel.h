/* What time_loops.c calls. */
#pragma once

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define ARGUMENTS(type, promise)                                                                   \
    long n, type *promise a, type *promise b, UNUSED const type *promise c,                        \
        UNUSED const int *promise index, UNUSED double s
#define DEFINE(name, type, promise)                                                                \
    void name(ARGUMENTS(type, promise));                                                           \
    void name(ARGUMENTS(UNUSED type, promise))
/* NOLINTEND(bugprone-macro-parentheses) */

#define UNUSED __attribute__((unused))
#define KERNEL(name, type) DEFINE(name, type, restrict)
#define EACH for (long i = 0; i < n; i++)
