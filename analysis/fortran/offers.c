#include "analysis/fortran/offers.h"

enum {
    MOST_MODULES = 20000,
    MOST_CHECKED_OFFERS = 32, /* a commoner name is soon found anyway */
    WORD_BITS = 64,
};

void offers_add_name(struct offers *offers, const struct scope *module, struct name name)
{
    struct int_map_entry *entry = int_map_get(&offers->by_name, name.hash);
    *VECTOR_ADD(offers->list) = (struct offer){module->number, (uint32_t)entry->first};
    entry->first = (int64_t)offers->list.count;
    entry->second++;
}

void offers_add_use(struct offers *offers, const struct scope *module, const struct scope *used)
{
    if (used)
        *VECTOR_ADD(offers->uses) = (struct edge){module->number, used->number};
}

static size_t words_per_module(const struct offers *offers)
{
    return offers->module_count / WORD_BITS + 1;
}

static uint64_t *reach_of(const struct offers *offers, uint32_t module)
{
    return offers->reaches + module * words_per_module(offers);
}

static bool leads_to(const struct offers *offers, uint32_t module, uint32_t other)
{
    return reach_of(offers, module)[other / WORD_BITS] >> other % WORD_BITS & 1;
}

/* Depth first, with a stack of its own, since a chain of modules may be long. */
void offers_finish(struct offers *offers)
{
    if (offers->module_count > MOST_MODULES)
        return;
    edges_sort(&offers->uses);
    offers->reaches = g_new0(uint64_t, (offers->module_count + 1) * words_per_module(offers));
    VECTOR(uint32_t) stack = {0};
    for (uint32_t module = 0; module < offers->module_count; module++)
        *VECTOR_ADD(stack) = module;
    g_autofree bool *is_done = g_new0(bool, offers->module_count + 1);
    while (stack.count) {
        uint32_t module = stack.items[stack.count - 1];
        bool is_new = !leads_to(offers, module, module);
        uint64_t *own = reach_of(offers, module);
        own[module / WORD_BITS] |= (uint64_t)1 << module % WORD_BITS;
        stack.count -= !is_new;
        if (is_done[module])
            continue;
        is_done[module] = !is_new;
        EACH_EDGE (edge, &offers->uses, module) {
            uint32_t used = offers->uses.items[edge].callee;
            if (is_new && !leads_to(offers, used, used))
                *VECTOR_ADD(stack) = used;
            for (size_t word = 0; !is_new && word < words_per_module(offers); word++)
                own[word] |= reach_of(offers, used)[word];
        }
    }
    g_free(stack.items);
}

void offers_release(struct offers *offers)
{
    int_map_release(&offers->by_name);
    g_free(offers->list.items);
    g_free(offers->uses.items);
    g_free(offers->reaches);
}

bool offers_may_hold(const struct offers *offers, const struct scope *module, struct name name)
{
    const struct int_map_entry *entry = int_map_find(&offers->by_name, name.hash);
    if (!entry || !offers->reaches || entry->second > MOST_CHECKED_OFFERS)
        return entry;
    uint32_t at = (uint32_t)entry->first;
    while (at && !leads_to(offers, module->number, offers->list.items[at - 1].module))
        at = offers->list.items[at - 1].next;
    return at;
}
