/* Follows each wait back to the computing that started it.
 *
 * When A waits for B, look at the time since the two were last in step. As far as B has waited more
 * than A in that time, B only passes on the delay that made it wait. The rest is B's own. */
#pragma once

#include "analysis/waits/digest.h"

struct blame *blame_new(const struct timeline *timeline, int64_t from_ns);
void blame_add(struct blame *blame, const struct wait *wait, int64_t counted_ns);
void blame_prefetch(const struct blame *blame, const struct wait *later, const struct wait *soon);

/* Also frees `blame`. */
void blame_finish(struct blame *blame, DelayVector *delays);
