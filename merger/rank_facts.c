#include "merger/rank_facts.h"

#include <inttypes.h>

void rank_facts_put(struct rank_facts *facts, int thread, const char *name, const char *value)
{
    g_autofree char *plain = printable_text(name, -1);
    struct fact fact = {thread == FACT_OF_RANK ? g_strconcat("\n", plain, NULL)
                                               : g_strdup_printf("%d\n%s", thread, plain),
                        printable_text(value, -1)};
    struct int_map_entry *known =
        int_map_get(&facts->index_by_key, hash_bytes(fact.key, strlen(fact.key), 0) / 2);
    if (!known->second++) {
        known->first = (int64_t)facts->facts.count;
        *VECTOR_ADD(facts->facts) = (struct fact){0};
    }
    g_free(facts->facts.items[known->first].key);
    g_free(facts->facts.items[known->first].value);
    facts->facts.items[known->first] = fact;
}

void rank_facts_add(struct rank_facts *facts, const struct definition *item)
{
    if (item->type == DEFINITION_TOPOLOGY) {
        facts->topology.count -= facts->topology.count > 0;
        bytes_append(&facts->topology, item->text, strlen(item->text) + 1);
    } else if (g_str_equal(item->name, PROBLEM_FACT)) {
        g_free(facts->problem);
        facts->problem = g_strdup(item->text);
    } else if (item->id <= MAX_STREAMS) {
        rank_facts_put(facts, (int)item->id - 1, item->name, item->text);
    }
}

static void clear(struct rank_facts *facts)
{
    for (size_t index = 0; index < facts->facts.count; index++) {
        g_free(facts->facts.items[index].key);
        g_free(facts->facts.items[index].value);
    }
    facts->facts.count = facts->topology.count = 0;
    int_map_clear(&facts->index_by_key);
    g_clear_pointer(&facts->problem, g_free);
}

void rank_facts_write(struct rank_facts *facts, struct merge *merge, uint32_t rank)
{
    struct timeline_rank *record = &merge->ranks[rank].record;
    CLEANUP(bytes_release) ByteVector texts = {0};
    for (size_t index = 0; index < facts->facts.count; index++) {
        struct fact *fact = &facts->facts.items[index];
        size_t key_bytes = strlen(fact->key) + 1;
        *strchr(fact->key, '\n') = '\0';
        bytes_append(&texts, fact->key, key_bytes);
        bytes_append(&texts, fact->value, strlen(fact->value) + 1);
    }
    if (texts.count)
        record->facts = append_extent(merge->out, texts.items, texts.count);
    if (facts->topology.count)
        record->topology = append_extent(merge->out, facts->topology.items, facts->topology.count);
    if (facts->problem)
        flaws_add(&merge->flaws, rank, "rank %" PRIu32 ": %s", rank, facts->problem);
    clear(facts);
}

void rank_facts_release(struct rank_facts *facts)
{
    clear(facts);
    g_free(facts->facts.items);
    g_free(facts->topology.items);
    int_map_release(&facts->index_by_key);
}
