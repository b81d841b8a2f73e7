#include "analysis/machine/facts.h"

struct facts facts_of_rank(const struct timeline *timeline, uint32_t rank)
{
    struct extent extent = timeline_rank(timeline, rank).facts;
    const char *texts = extent.size_bytes ? (const char *)timeline_bytes(timeline, extent) : NULL;
    return texts && !texts[extent.size_bytes - 1] ? (struct facts){texts, texts + extent.size_bytes}
                                                  : (struct facts){0};
}

static const char *take_text(struct facts *facts)
{
    const char *text = facts->next != facts->end ? facts->next : NULL;
    facts->next = text ? text + strlen(text) + 1 : facts->end;
    return text;
}

bool facts_next(struct facts *facts)
{
    facts->thread = take_text(facts);
    facts->name = take_text(facts);
    return (facts->value = take_text(facts));
}

const char *facts_find(struct facts facts, int thread, const char *name)
{
    while (facts_next(&facts)) {
        if ((*facts.thread ? strtol(facts.thread, NULL, 10) : -1) == thread &&
            g_str_equal(facts.name, name))
            return facts.value;
    }
    return "";
}
