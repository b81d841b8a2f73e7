/* Makes a timeline of another's calls, messages, regions and values, at other times. Samples and
 * counters are left out, since they would no longer be true. */
#pragma once

#include "merger/open.h"

struct retiming {
    const struct timeline *timeline;
    /* Never falls as `time_ns` rises. Any thread may call it. `hint` is its own, and starts at 0.
     */
    int64_t (*new_time_ns)(const void *data, uint32_t row, int64_t time_ns, uint64_t *hint);
    const void *data;
};

/* The file at `path` changes only if all goes well. */
MUST_USE bool retime_save(const struct retiming *retiming, const char *path,
                          const struct merge_observer *observer, GError **error);

/* For the merge that this starts. */
struct merge;
void retime_fill(struct merge *merge, const struct retiming *retiming);
