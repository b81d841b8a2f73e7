/* Sums the waits by row, site, kind and the rank that caused them. So that this is not quadratic in
 * ranks, a site keeps only its largest causes apart. */
#pragma once

#include "analysis/waits/digest.h"

struct wait_sums *wait_sums_new(const struct timeline *timeline);
void wait_sums_add(struct wait_sums *sums, const struct wait *wait, int64_t counted_ns);

/* For rows whose waits will come last, later and soon. */
void wait_sums_prefetch(const struct wait_sums *sums, uint32_t last, uint32_t later, uint32_t soon);
void wait_sums_mark_wrong_order(struct wait_sums *sums, uint32_t row);

/* Also frees `sums`. */
void wait_sums_finish(struct wait_sums *sums, WaitSumVector *listed);
