/* Steps through one row's calls. */
#pragma once

#include "formats/call_block.h"

/* Starts zeroed, and may be started again. Release its block after the last use. */
struct call_walk {
    const struct timeline *timeline;
    struct timeline_row row;
    unsigned parts;
    uint64_t next_block;
    struct call_block block;
    size_t at;
    size_t next_fold; /* these three are for the walker to move along with `at` */
    size_t next_transfer;
    size_t next_collective;
};

void call_walk_start(struct call_walk *walk, const struct timeline *timeline, uint32_t row,
                     unsigned parts);

/* Goes to the first call that ends after `time_ns`. */
void call_walk_seek(struct call_walk *walk, int64_t time_ns);

/* The end of the call before the current one, or 0. */
int64_t call_walk_last_end_ns(const struct call_walk *walk);
bool call_walk_load(struct call_walk *walk);

/* NULL after the last. Add 1 to `at` for the next. */
HOT_INLINE const struct call *call_walk_current(struct call_walk *walk)
{
    return LIKELY(walk->at < walk->block.calls.count) || call_walk_load(walk)
               ? &walk->block.calls.items[walk->at]
               : NULL;
}

/* The current call's next item in one of the block's lists of details, or NULL. */
#define CALL_WALK_DETAIL(walk, list, next)                                                         \
    __extension__({                                                                                \
        while ((walk)->next < (walk)->block.list.count &&                                          \
               (size_t)(walk)->block.list.items[(walk)->next].call < (walk)->at)                   \
            (walk)->next++;                                                                        \
        (walk)->next < (walk)->block.list.count &&                                                 \
                (size_t)(walk)->block.list.items[(walk)->next].call == (walk)->at                  \
            ? &(walk)->block.list.items[(walk)->next++]                                            \
            : NULL;                                                                                \
    })
