/* Which step waits for which, through registers and through memory. */
#include "analysis/cqa/estimate.h"

enum {
    /* Further back, a store is long done. */
    LONGEST_DISTANCE = 32,
    MOST_SEARCHED_STORES = 512,
    IS_FROM_ENTRY = 1 << 30,
};

struct linking {
    struct pass *pass;
    uint64_t writers[REGISTERS]; /* a node, or IS_FROM_ENTRY and the register at the pass's start */
    uint64_t last_writers[REGISTERS];
    IndexVector stores;
};

static void add_link(struct linking *work, uint8_t number, struct dependence link)
{
    uint64_t writer = work->writers[number];
    for (; number && writer & IS_FROM_ENTRY && link.distance <= X87_DEPTH; link.distance++) {
        uint64_t earlier = work->last_writers[writer & ~(uint64_t)IS_FROM_ENTRY];
        if (earlier == writer)
            return;
        writer = earlier;
    }
    link.from = (uint32_t)writer;
    if (number && !(writer & IS_FROM_ENTRY))
        *VECTOR_ADD(work->pass->dependences) = link;
}

/* How many passes earlier the store last wrote a byte of the load's, or -1. */
static int64_t distance_between(const struct step *store, const struct step *load, bool *is_whole)
{
    int64_t gap = (int64_t)(load->address - store->address), stride = load->stride_bytes;
    int64_t load_bytes = load->instruction->access_bytes,
            store_bytes = store->instruction->access_bytes;
    if (store->access == ACCESS_INDIRECT || load->access == ACCESS_INDIRECT ||
        stride != store->stride_bytes) {
        *is_whole = load_bytes <= store_bytes;
        return !gap && store < load ? 0 : -1;
    }
    bool is_known = stride >= -LONGEST_KNOWN_STRIDE && stride <= LONGEST_KNOWN_STRIDE;
    if (is_known && (uint64_t)gap + LONGEST_KNOWN_STRIDE > 2 * (uint64_t)LONGEST_KNOWN_STRIDE)
        return -1;
    for (int64_t distance = store >= load; distance <= (stride ? LONGEST_DISTANCE : 1);
         distance++) {
        int64_t offset = (int64_t)((uint64_t)gap + (uint64_t)distance * (uint64_t)stride);
        if (offset > -load_bytes && offset < store_bytes) {
            *is_whole = offset >= 0 && offset + load_bytes <= store_bytes;
            return distance;
        }
        if (is_known && (stride > 0 ? offset >= store_bytes : offset < 0))
            break;
    }
    return -1;
}

static void link_memory(struct linking *work, uint32_t node)
{
    const struct pass *pass = work->pass;
    const struct step *load = &pass->steps.items[node];
    struct dependence nearest = {NOWHERE, node, .distance = UINT16_MAX, LINK_MEMORY};
    for (size_t index = 0; index < work->stores.count; index++) {
        const struct step *store = &pass->steps.items[work->stores.items[index]];
        bool is_whole = true;
        int64_t distance = distance_between(store, load, &is_whole);
        if (distance < 0 || distance > nearest.distance)
            continue;
        bool in_vectors = load->instruction->in_vectors || store->instruction->in_vectors;
        nearest.from = work->stores.items[index];
        nearest.distance = (uint16_t)distance;
        nearest.latency = load->cost->latency + (is_whole ? pass->model->forward_latency[in_vectors]
                                                          : pass->model->failed_forward_latency);
    }
    if (nearest.from != NOWHERE)
        *VECTOR_ADD(work->pass->dependences) = nearest;
}

static void link_step(struct linking *work, uint32_t node)
{
    const struct model *model = work->pass->model;
    const struct step *step = &work->pass->steps.items[node];
    const struct instruction *instruction = step->instruction;
    float latency = step->cost->latency;
    EACH_REGISTER (read, instruction->reads) {
        bool is_key = *read == instruction->key_input;
        bool is_early =
            is_key && instruction->operation == OP_FUSED && model->accumulate_latency >= 0;
        add_link(work, *read,
                 (struct dependence){0, node, is_early ? model->accumulate_latency : latency, 0,
                                     is_key ? LINK_KEY : LINK_VALUE});
    }
    /* A call's result depends on its first argument, if it is known to have one or is given one. */
    if (instruction->flow == FLOW_CALL &&
        (maths_call_cycles(step->callee) || !(work->writers[FIRST_VECTOR] & IS_FROM_ENTRY)))
        add_link(work, FIRST_VECTOR, (struct dependence){0, node, 1});
    if (!instruction_accesses(instruction))
        return;
    struct dependence by_address = {
        0, node, instruction->loads ? step->cost->load_latency + latency : 0, 0, LINK_ADDRESS};
    by_address.latency +=
        instruction->place.index && instruction->place.scale > 1 ? model->scaled_load_latency : 0;
    add_link(work, instruction->place.base, by_address);
    add_link(work, instruction->place.index, by_address);
    if (instruction->loads)
        link_memory(work, node);
    if (instruction->step.base && model->machine == MACHINE_ARM64)
        add_link(work, instruction->step.base,
                 (struct dependence){0, node + (uint32_t)work->pass->steps.count, 1});
}

static void walk_steps(struct linking *work, bool links)
{
    const struct pass *pass = work->pass;
    for (uint64_t number = 0; number < REGISTERS; number++)
        work->writers[number] = IS_FROM_ENTRY | number;
    for (uint32_t node = 0; node < pass->steps.count; node++) {
        const struct instruction *instruction = pass->steps.items[node].instruction;
        x87_begin(work->writers, instruction);
        if (instruction->operation != OP_SWAP) {
            if (links)
                link_step(work, node);
            EACH_REGISTER (written, instruction->writes)
                work->writers[*written] = node;
        }
        if (instruction->flow == FLOW_CALL)
            work->writers[FIRST_VECTOR] = work->writers[FIRST_INTEGER] = node;
        if (instruction->step.base && pass->model->machine == MACHINE_ARM64)
            work->writers[instruction->step.base] = node + pass->steps.count;
        if (!links && instruction->stores && work->stores.count < MOST_SEARCHED_STORES)
            *VECTOR_ADD(work->stores) = node;
        x87_end(work->writers, instruction);
    }
}

void pass_find_dependences(struct pass *pass)
{
    struct linking work = {pass};
    pass->dependences.count = 0;
    walk_steps(&work, false);
    memcpy(work.last_writers, work.writers, sizeof work.writers);
    walk_steps(&work, true);
    g_free(work.stores.items);
}
