/* This file is always optimised, and never sanitised. */
#include "analysis/trips/peak_kernels.h"

/* So that the compiler neither knows a value nor drops it. */
#ifdef __x86_64__
#define KEEP(vector) __asm__ volatile("" : "+v"(vector))
#else
#define KEEP(vector) __asm__ volatile("" : "+w"(vector))
#endif

#define UNROLLED _Pragma("GCC unroll 24")

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and attributes */

/* There are enough chains to hide the latency, and few enough to stay in registers. */
#define COMPUTE(name, target, type, vector_bytes, chain_count)                                     \
    target static double name(long passes)                                                         \
    {                                                                                              \
        type __attribute__((vector_size(vector_bytes))) chains[chain_count] = {0}, step = {0};     \
        step += (type)0.5;                                                                         \
        KEEP(step);                                                                                \
        for (long pass = 0; pass < passes; pass++) {                                               \
            UNROLLED for (int at = 0; at < chain_count; at++)                                      \
            {                                                                                      \
                __typeof__(step) next = chains[at] * step + step;                                  \
                KEEP(next);                                                                        \
                chains[at] = next;                                                                 \
            }                                                                                      \
        }                                                                                          \
        return 2.0 * (double)passes * chain_count * vector_bytes / sizeof(type);                   \
    }

#define STREAM_LOOP(step)                                                                          \
    for (long pass = 0; pass < passes; pass++)                                                     \
        for (volatile Vector *at = data; at < end; at += 16)                                       \
    UNROLLED for (int index = 0; index < 8; index++) step

#define STREAM(name, target, vector_bytes)                                                         \
    target static double name(int kind, void *data, size_t size_bytes, long passes)                \
    {                                                                                              \
        typedef long Vector __attribute__((vector_size(vector_bytes)));                            \
        const Vector *end = (Vector *)data + size_bytes / vector_bytes;                            \
        if (kind == 0)                                                                             \
            STREAM_LOOP(((void)at[2 * index], (void)at[2 * index + 1]));                           \
        else if (kind == 1)                                                                        \
            STREAM_LOOP((at[2 * index] += 1, at[2 * index + 1] += 1));                             \
        else                                                                                       \
            STREAM_LOOP(at[2 * index] += at[2 * index + 1]);                                       \
        return (kind == 0 ? 1 : kind == 1 ? 2 : 1.5) * (double)passes * (double)size_bytes;        \
    }

#define KERNELS(name, target, vector_bytes, chain_count)                                           \
    COMPUTE(name##_doubles, target, double, vector_bytes, chain_count)                             \
    COMPUTE(name##_floats, target, float, vector_bytes, chain_count)                               \
    STREAM(name##_stream, target, vector_bytes)                                                    \
    static const struct peak_kernels name = {{name##_doubles, name##_floats}, name##_stream};

/* NOLINTEND(bugprone-macro-parentheses) */

#ifdef __x86_64__
KERNELS(widest, __attribute__((target("avx512f"))), 64, 24)
KERNELS(wide, __attribute__((target("avx2,fma"))), 32, 12)
KERNELS(narrow, , 16, 14)
#else
KERNELS(narrow, , 16, 24)
#endif

struct peak_kernels peak_kernels_of_host(void)
{
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx512f"))
        return widest;
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
        return wide;
#endif
    return narrow;
}
