/* Loops to time against their estimates. Every third is held out: see ../loops.py. A name's first
 * letter says whether its arrays hold doubles, floats, 32-bit or 64-bit integers. */
#include "kernel.h"

#include <math.h>
#include <stdint.h>

/* clang-format off */
KERNEL(d_triad, double) { EACH a[i] = b[i] + s * c[i]; }
KERNEL(d_sum, double) { double t = 0; EACH t += b[i]; *a = t; }
KERNEL(d_scale, double) { EACH a[i] = s * b[i]; }
KERNEL(d_dot, double) { double t = 0; EACH t += b[i] * c[i]; *a = t; }
KERNEL(d_stencil3, double) { EACH a[i] = s * (b[i] + b[i + 1] + b[i + 2]); }
KERNEL(d_norm2, double) { double t = 0; EACH t += (b[i] - c[i]) * (b[i] - c[i]); *a = t; }
KERNEL(d_divide, double) { EACH a[i] = b[i] / c[i]; }
KERNEL(d_horner, double) { EACH a[i] = (((((b[i] * s + 0.3) * b[i] + 0.2) * b[i] + 0.1) * b[i] + 0.7) * b[i] + 0.9) * b[i] + 0.4; }
KERNEL(d_stencil5, double) { EACH a[i] = 0.1 * (b[i] + b[i + 4]) + 0.2 * (b[i + 1] + b[i + 3]) + s * b[i + 2]; }
KERNEL(d_filter, double) { EACH a[i + 1] = s * a[i] + b[i]; }
KERNEL(d_gather, double) { EACH a[i] = b[index[i]] * s; }
KERNEL(d_hypot, double) { EACH a[i] = sqrt(b[i] * b[i] + c[i] * c[i]); }
KERNEL(d_root, double) { EACH a[i] = sqrt(b[i]); }
KERNEL(d_maximum, double) { double t = 0; EACH t = b[i] > t ? b[i] : t; *a = t; }
KERNEL(d_sparse_dot, double) { double t = 0; EACH t += c[i] * b[index[i]]; *a = t; }
KERNEL(d_rotate, double) { EACH { double t = s * a[i] + 0.04 * b[i]; b[i] = s * b[i] - 0.04 * a[i]; a[i] = t; } }
KERNEL(d_stride2, double) { EACH a[i] = b[2 * i] + s; }
KERNEL(d_distance3, double) { EACH a[i + 3] = s * a[i] + b[i]; }
KERNEL(d_kahan, double) { double t = 0, e = 0; EACH { double y = b[i] - e, u = t + y; e = (u - t) - y; t = u; } *a = t; }
KERNEL(d_lennard_jones, double) { EACH { double r = 1 / b[i], r6 = r * r * r; a[i] = r6 * (48 * r6 - 24) * r; } }
KERNEL(d_thomas, double) { EACH a[i + 1] = c[i] / (3 + b[i] - s * a[i]); }
KERNEL(d_clamp, double) { EACH { double t = b[i] < s ? s : b[i]; a[i] = t > 3 ? 3 : t; } }
KERNEL(d_scatter, double) { EACH a[index[i]] = b[i] + s; }
KERNEL(d_index_weight, double) { EACH a[i] = b[i] * (int)i; }
KERNEL(d_complex, double) { for (long i = 0; i < n; i += 2) { a[i] = b[i] * c[i] - b[i + 1] * c[i + 1]; a[i + 1] = b[i] * c[i + 1] + b[i + 1] * c[i]; } }
KERNEL(d_absolute_sum, double) { double t = 0; EACH t += fabs(b[i]); *a = t; }
KERNEL(d_moments, double) { double t = 0, u = 0, v = 0; EACH { t += b[i]; u += b[i] * b[i]; v += b[i] * c[i]; } *a = t + u + v; }
KERNEL(d_reverse, double) { EACH a[i] = b[n - i] + c[i]; }
KERNEL(d_prefix, double) { double t = 0; EACH a[i] = t += b[i]; }
KERNEL(d_pi, double) { double t = 0; EACH { double x = ((int)i + 0.5) * s; t += 4 / (1 + x * x); } *a = t; }
KERNEL(f_axpy, float) { EACH a[i] += (float)s * b[i]; }
KERNEL(f_mixed, float) { EACH a[i] = (float)(s * b[i] + c[i]); }
KERNEL(f_normalise, float) { EACH a[i] = b[i] / (c[i] + b[i]); }
KERNEL(f_dot, float) { float t = 0; EACH t += b[i] * c[i]; *a = t; }
KERNEL(f_fir, float) { EACH a[i] = 0.1F * b[i] + 0.2F * b[i + 1] + 0.3F * b[i + 2] + 0.4F * b[i + 3]; }
KERNEL(f_logistic, float) { float x = 0.3F; EACH a[i] = x = 3.7F * x * (1 - x); }
KERNEL(i_add, int32_t) { EACH a[i] = b[i] + c[i]; }
KERNEL(i_hash, uint32_t) { uint32_t t = 1; EACH t = (t ^ b[i]) * 16777619; *a = t; }
KERNEL(i_count, int32_t) { int32_t t = 0; EACH t += b[i] > c[i]; *a = t; }
KERNEL(i_mix, uint32_t) { EACH { uint32_t t = b[i] * 2654435761U; a[i] = (t ^ t >> 15) + c[i]; } }
KERNEL(i_chase, int32_t) { int32_t t = 0; EACH t = index[t]; *a = t; }
KERNEL(i_xorshift, uint32_t) { uint32_t t = *b; EACH { t ^= t << 13; t ^= t >> 17; a[i] = t ^= t << 5; } }
KERNEL(i_quotient, int32_t) { EACH a[i] = b[i] / c[i]; }
KERNEL(i_seventh, int32_t) { EACH a[i] = b[i] % 7; }
KERNEL(i_histogram, int32_t) { EACH a[index[i]]++; }
KERNEL(l_sum, int64_t) { int64_t t = 0; EACH t += b[i]; *a = t; }
KERNEL(l_congruence, uint64_t) { uint64_t t = *b; EACH a[i] = t = t * 6364136223846793005U + 1; }
KERNEL(l_differences, int64_t) { EACH a[i] = 3 * b[i + 1] - b[i] + (c[i] >> 2); }
/* clang-format on */
