/* A faster way through a reader whose filter has no messages: states and single events, in batches.
 */
#pragma once

#include "analysis/paraver/reader.h"

#define PARAVER_EVENT INT64_MIN

struct paraver_item {
    int64_t time_ns;
    int64_t end_ns; /* of a state, or PARAVER_EVENT */
    uint64_t value;
    uint32_t type;
    uint32_t cpu;
};

typedef VECTOR(struct paraver_item) ParaverItemVector;

/* In place of paraver_reader_next(). It replaces `items` with about `count` more, or perhaps fewer
 * once one is past `until_ns`. None is the end. */
void paraver_reader_next_items(struct paraver_reader *reader, ParaverItemVector *items,
                               size_t count, int64_t until_ns);
