#include "merger/rank_facts.h"

#include <inttypes.h>

void rank_facts_add(struct rank_facts *facts, struct names *names, const struct definition *item)
{
    if (item->type == DEFINITION_TOPOLOGY) {
        size_t size_bytes = strlen(item->text) + 1;
        facts->topology.count -= facts->topology.count > 0;
        VECTOR_RESERVE(facts->topology, facts->topology.count + size_bytes);
        memcpy(facts->topology.items + facts->topology.count, item->text, size_bytes);
        facts->topology.count += size_bytes;
    } else if (g_str_equal(item->name, PROBLEM_FACT)) {
        g_free(facts->problem);
        facts->problem = g_strdup(item->text);
    } else if (item->id <= MAX_STREAMS) {
        struct timeline_fact fact = {(uint32_t)item->id, names_text(names, item->name),
                                     names_text(names, item->text)};
        struct int_map_entry *known = int_map_get(&facts->index_by_key, item->id << 32 | fact.name);
        if (known->second++) {
            facts->facts.items[known->first] = fact;
        } else {
            known->first = (int64_t)facts->facts.count;
            *VECTOR_ADD(facts->facts) = fact;
        }
    }
}

void rank_facts_write(struct rank_facts *facts, struct merge *merge, uint32_t rank)
{
    struct timeline_rank *record = &merge->ranks[rank].record;
    if (facts->facts.count)
        record->facts = append_extent(merge->out, facts->facts.items,
                                      facts->facts.count * sizeof *facts->facts.items);
    if (facts->topology.count)
        record->topology = append_extent(merge->out, facts->topology.items, facts->topology.count);
    if (facts->problem)
        problems_add(&merge->problems, rank, "rank %" PRIu32 ": %s", rank, facts->problem);
    facts->facts.count = facts->topology.count = 0;
    int_map_clear(&facts->index_by_key);
    g_clear_pointer(&facts->problem, g_free);
}

void rank_facts_release(struct rank_facts *facts)
{
    g_free(facts->facts.items);
    g_free(facts->topology.items);
    g_free(facts->problem);
    int_map_release(&facts->index_by_key);
}
