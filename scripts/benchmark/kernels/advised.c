/* A loop for each kind of advice. With ADVISED, it is changed as the advice says. */
#include "kernel.h"

#include <math.h>

/* clang-format off */
KERNEL(d_optimise, double) { EACH a[i] = b[i] + s * c[i]; }
KERNEL(d_vectorise, double) { EACH a[i] = (b[i] + s) * c[i]; }
KERNEL(d_instruction_set, double) { EACH a[i] = ((b[i] * s + 3) * b[i] + 5) * b[i] + c[i]; }
KERNEL(d_reduction, double) { double t = 0; EACH t += b[i] * c[i]; *a = t; }
KERNEL(d_accumulators, double) { double t = 0; EACH t += b[i]; *a = t; }
KERNEL(d_call, double) { EACH a[i] = exp(b[i]); }
KERNEL(d_division, double) { EACH a[i] = b[i] / s; }
/* clang-format on */

#ifndef ADVISED

KERNEL(d_recurrence, double)
{
    for (long line = 0; line < 32; line++) {
        for (long i = line; i < n; i += 32)
            a[i + 32] = s * a[i] + b[i];
    }
}

DEFINE(d_aliasing, double, )
{
    EACH a[i] = b[i] * c[0] + c[1];
}

KERNEL(d_stride, double)
{
    EACH a[i] = s * b[2 * i] + c[i];
}

KERNEL(d_indirect, double)
{
    EACH a[i] = s * b[index[i]] + c[i];
}

KERNEL(d_branch, double)
{
    EACH
    {
        if (b[i] > s)
            a[i] = b[i] * c[i] + s;
    }
}

#else

KERNEL(d_recurrence, double)
{
    for (long first = 0; first < n; first += 32) {
#pragma GCC unroll 1
        for (long line = 0; line < 32; line++)
            a[first + line + 32] = s * a[first + line] + b[first + line];
    }
}

DEFINE(d_aliasing, double, restrict)
{
    EACH a[i] = b[i] * c[0] + c[1];
}

KERNEL(d_stride, double)
{
    EACH a[i] = s * b[i] + c[i];
}

KERNEL(d_indirect, double)
{
    EACH a[i] = s * b[i] + c[i] + 0;
}

KERNEL(d_branch, double)
{
    EACH
    {
        double kept = a[i], changed = b[i] * c[i] + s;
        a[i] = b[i] > s ? changed : kept;
    }
}

#endif

KERNEL(d_threads, double)
{
#ifdef ADVISED
#pragma omp parallel for
#endif
    for (long i = 0; i < n; i++) {
        double sum = 0;
        for (long other = 0; other < 256; other++)
            sum += c[other] * b[i];
        a[i] = sum;
    }
}
