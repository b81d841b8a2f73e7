/* A fair sample of very many weighted items, of which the heavy ones are all kept. */
#pragma once

#include "analysis/waits/time_heap.h"
#include "formats/checksum.h"

enum {
    MAX_PICKS = 2048,
};

/* A stretch of one row, and what it is to be compared with. */
struct pick {
    int64_t weight_ns;
    int64_t row;
    int64_t begin_ns;
    int64_t end_ns;
    int64_t other_row;
    int64_t subject;
};

/* A zeroed one is empty. */
struct picks {
    struct time_heap by_priority;
    int64_t threshold_ns; /* the highest priority that was left out */
    VECTOR(struct pick) kept;
};

void picks_keep(struct picks *picks, const struct pick *pick, int64_t priority);
void picks_release(struct picks *picks);

/* The same items give the same sample, in any order. */
HOT_INLINE void picks_offer(struct picks *picks, struct pick pick)
{
    uint64_t mixed = hash_top_bits((uint64_t)(pick.end_ns + (pick.other_row << 40) + pick.row));
    double luck = (double)((hash_top_bits(mixed ^ mixed >> 32) >> 32) + 1) / 0x1p32;
    if (UNLIKELY((double)pick.weight_ns > luck * (double)picks->threshold_ns))
        picks_keep(picks, &pick, (int64_t)MIN((double)pick.weight_ns / luck, 0x1p62));
}

/* How many items like this one it stands for. */
static inline double pick_scale(const struct picks *picks, const struct pick *pick)
{
    return MAX((double)picks->threshold_ns / (double)pick->weight_ns, 1);
}
