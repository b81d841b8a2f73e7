/* A timeline's collectives, each with the calls of all its members matched. */
#pragma once

#include "formats/append_file.h"
#include "formats/timeline.h"

struct collective {
    int64_t ordinal;
    int64_t kind; /* KIND_UNRECORDED if the members made different calls */
    int64_t arrived_count;
    int64_t first_begin_ns;
    int64_t arrival_spread_ns; /* from the first member's start to the last one's */
    int64_t last_row;
};

/* The collectives must ascend, and share their ordinal / COLLECTIVES_PER_BLOCK. They are spoilt. */
struct collective_block_entry collective_block_write(struct append_file *file, ByteVector *scratch,
                                                     uint32_t communicator,
                                                     struct collective *collectives, size_t count);

/* The order of a timeline's entries, for qsort(). */
int collective_entries_compare(const void *left, const void *right);

MUST_USE bool collective_find(const struct timeline *timeline, uint32_t communicator,
                              uint64_t ordinal, struct collective *found);
