/* The cycle of dependences with the most latency for each pass that it spans, by Howard's policy
 * iteration: each node keeps one input, and changes it for a better one until none can. */
#include "analysis/cqa/pass.h"

enum {
    MAX_ROUNDS = 64,
};

#define TOLERANCE 1e-6

struct node {
    double rate;      /* of the cycle that its kept inputs lead back to */
    double potential; /* how late it is beside that cycle */
    uint32_t input;
    uint32_t visit;
};

struct search {
    struct pass *pass;
    struct node *nodes;
    uint32_t count;
    uint32_t visit;
    IndexVector trail;
};

static int chain_of(const struct pass *pass, uint32_t node)
{
    return node >= pass->steps.count || pass->steps.items[node].is_counter ? CHAIN_OF_COUNTERS
                                                                           : CHAIN_OF_DATA;
}

static void take_cycle(struct search *search, uint32_t start)
{
    const struct dependence *links = search->pass->dependences.items;
    struct chain *chain = &search->pass->chains[chain_of(search->pass, start)];
    double latency = 0, distance = 0;
    uint32_t at = start;
    do {
        latency += links[search->nodes[at].input].latency;
        distance += links[search->nodes[at].input].distance;
    } while ((at = links[search->nodes[at].input].from) != start);
    search->nodes[start].rate = latency / MAX(distance, 1);
    if (search->nodes[start].rate <= chain->cycles + TOLERANCE)
        return;
    chain->cycles = search->nodes[start].rate;
    chain->dependences.count = 0;
    do
        *VECTOR_ADD(chain->dependences) = search->nodes[at].input;
    while ((at = links[search->nodes[at].input].from) != start);
}

static void evaluate(struct search *search)
{
    const struct dependence *links = search->pass->dependences.items;
    struct node *nodes = search->nodes;
    uint32_t first_visit = search->visit + 1;
    for (uint32_t start = 0; start < search->count; start++) {
        uint32_t at = start, visit = ++search->visit;
        for (; nodes[at].visit < first_visit && nodes[at].input != NOWHERE;
             at = links[nodes[at].input].from) {
            nodes[at].visit = visit;
            *VECTOR_ADD(search->trail) = at;
        }
        if (nodes[at].visit == visit)
            take_cycle(search, at);
        while (search->trail.count) {
            uint32_t later = search->trail.items[--search->trail.count];
            const struct dependence *link = &links[nodes[later].input];
            if (later == at)
                continue;
            nodes[later].rate = nodes[link->from].rate;
            nodes[later].potential =
                nodes[link->from].potential + link->latency - nodes[later].rate * link->distance;
        }
    }
}

static bool improve(struct search *search)
{
    const struct pass *pass = search->pass;
    bool has_changed = false;
    for (uint32_t index = 0; index < pass->dependences.count; index++) {
        const struct dependence *link = &pass->dependences.items[index];
        const struct node *from = &search->nodes[link->from];
        struct node *to = &search->nodes[link->to];
        double potential = from->potential + link->latency - from->rate * link->distance;
        if (chain_of(pass, link->from) == chain_of(pass, link->to) &&
            (from->rate > to->rate + TOLERANCE ||
             (from->rate > to->rate - TOLERANCE && potential > to->potential + TOLERANCE))) {
            *to = (struct node){from->rate, potential, index, to->visit};
            has_changed = true;
        }
    }
    return has_changed;
}

void pass_find_chains(struct pass *pass)
{
    uint32_t count = (uint32_t)pass->steps.count * (pass->model->machine == MACHINE_ARM64 ? 2 : 1);
    g_autofree struct node *nodes = g_new(struct node, count);
    struct search search = {pass, nodes, count};
    for (uint32_t index = 0; index < count; index++)
        nodes[index] = (struct node){.input = NOWHERE};
    for (int which = 0; which < CHAINS; which++) {
        pass->chains[which].cycles = 0;
        pass->chains[which].dependences.count = 0;
    }
    for (int round = 0; round < MAX_ROUNDS && improve(&search); round++)
        evaluate(&search);
    g_free(search.trail.items);
}
