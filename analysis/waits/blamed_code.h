/* Tells from the samples which code a stretch of time, or a delay, went to. */
#pragma once

#include "analysis/profile/contexts.h"
#include "analysis/waits/digest.h"
#include "analysis/waits/picks.h"

/* Adds the row's samples in the range, on the CPU and off it, to `second` by frame. */
void samples_add_scaled(const struct timeline *timeline, uint32_t row, int64_t from_ns,
                        int64_t to_ns, double scale, struct int_map *by_frame);

/* One of the program's own functions under its callers. */
struct code_share {
    uint32_t context;
    uint32_t frame; /* its heaviest */
    uint32_t depth;
    int64_t frame_ns;
    int64_t time_ns;
};

typedef VECTOR(struct code_share) CodeShareVector;

/* Replaces `shares`. The system's libraries count for their callers, and waiting for nobody. */
void code_shares_list(struct contexts *contexts, const struct int_map *by_frame,
                      CodeShareVector *shares);

/* Splits each delay over what its row did more of than those who waited. A pick's subject is the
 * index of its delay. */
void blamed_code_split(const struct timeline *timeline, struct picks *picks,
                       const DelayVector *whole, DelayVector *split);
