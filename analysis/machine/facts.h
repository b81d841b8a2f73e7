/* What a rank has said of its machine, its process and its threads. */
#pragma once

#include "formats/timeline.h"

struct facts {
    const struct timeline *timeline;
    const struct timeline_fact *items;
    size_t count;
};

struct facts facts_of_rank(const struct timeline *timeline, uint32_t rank);

/* Empty if there is none. `thread` is as in struct timeline_fact. */
const char *facts_find(struct facts facts, uint32_t thread, const char *name);
