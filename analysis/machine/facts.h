/* What a rank has said of its machine, its process and its threads. */
#pragma once

#include "formats/timeline.h"

/* Steps through them. The texts are the timeline's. */
struct facts {
    const char *next;
    const char *end;
    const char *thread; /* in decimal, or empty for the whole rank */
    const char *name;
    const char *value;
};

struct facts facts_of_rank(const struct timeline *timeline, uint32_t rank);
bool facts_next(struct facts *facts);

/* Empty if there is none. `thread` is -1 for the whole rank. */
const char *facts_find(struct facts facts, int thread, const char *name);
