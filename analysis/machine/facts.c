#include "analysis/machine/facts.h"

struct facts facts_of_rank(const struct timeline *timeline, uint32_t rank)
{
    struct extent extent = timeline_rank(timeline, rank).facts;
    const void *items = extent.size_bytes ? timeline_bytes(timeline, extent) : NULL;
    return (struct facts){timeline, items,
                          items ? extent.size_bytes / sizeof(struct timeline_fact) : 0};
}

const char *facts_find(struct facts facts, uint32_t thread, const char *name)
{
    for (size_t index = 0; index < facts.count; index++) {
        const struct timeline_fact *fact = &facts.items[index];
        if (fact->thread == thread && g_str_equal(timeline_text(facts.timeline, fact->name), name))
            return timeline_text(facts.timeline, fact->value);
    }
    return "";
}
