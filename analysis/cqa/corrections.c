/* What LLVM's tables leave out or get wrong, by mechanism and by measured figures. */
#include "analysis/cqa/model.h"

static float cycles_of(struct use use)
{
    return use.cycles / (float)__builtin_popcountll(use.units);
}

static void drop_uses(struct cost *cost, uint64_t units)
{
    uint8_t kept = 0;
    for (uint8_t at = 0; at < cost->use_count; at++) {
        if (!(cost->uses[at].units & units))
            cost->uses[kept++] = cost->uses[at];
    }
    cost->use_count = kept;
}

/* NULL if it has none outside memory's units. */
static struct use *busiest_use(const struct model *model, struct cost *cost)
{
    struct use *busiest = NULL;
    for (struct use *use = cost->uses; use < cost->uses + cost->use_count; use++) {
        if (!(use->units & model->units.of_memory) &&
            (!busiest || cycles_of(*use) > cycles_of(*busiest)))
            busiest = use;
    }
    return busiest;
}

/* No use of a computing unit then takes longer than that. */
static void cap_uses(const struct model *model, struct cost *cost, float cycles)
{
    for (struct use *use = cost->uses; use < cost->uses + cost->use_count; use++) {
        if (!(use->units & model->units.of_memory) && cycles_of(*use) > cycles)
            use->cycles *= cycles / cycles_of(*use);
    }
}

static void split_latency(const struct model *model, const struct instruction *instruction,
                          struct cost *cost)
{
    unsigned bytes = instruction->access_bytes;
    float listed = model->listed_load_latency[!instruction->in_vectors ? 0
                                              : bytes <= 8             ? 1
                                              : bytes <= 16            ? 2
                                                                       : 3];
    bool only_moves = instruction->operation == OP_MOVE && !instruction->is_gather;
    if (instruction->loads) {
        cost->load_latency = model->machine == MACHINE_ARM64 && only_moves ? cost->latency : listed;
        cost->latency = MAX(cost->latency - cost->load_latency - (float)instruction->stores, 1);
    }
    /* AMD's cores extend a sign in a second operation. */
    if (only_moves && instruction_accesses(instruction))
        cost->latency = instruction->is_signed && model->core->maker == MAKER_AMD;
}

/* A divider is apart from the port that feeds it, which stays free for other work. */
static void move_to_divider(const struct model *model, const struct instruction *instruction,
                            struct cost *cost, float throughput)
{
    const struct use *busiest = busiest_use(model, cost);
    float cycles = throughput >= 0 ? throughput : busiest ? cycles_of(*busiest) : cost->latency;
    /* Some tables give a division no time on any unit. */
    if (throughput < 0 && cycles <= 1)
        cycles = cost->latency / 3;
    cap_uses(model, cost, 1);
    cost_add_use(cost, UNIT_BIT(instruction->in_vectors ? UNIT_DIVIDER : UNIT_INTEGER_DIVIDER),
                 cycles);
}

static void take_throughput(const struct model *model, struct cost *cost, float throughput)
{
    cap_uses(model, cost, throughput);
    struct use *busiest = busiest_use(model, cost);
    if (busiest)
        busiest->cycles *= throughput / cycles_of(*busiest);
}

static void take_accesses(const struct model *model, const struct instruction *instruction,
                          struct cost *cost)
{
    g_autofree char *load_key = figure_key_of_access(instruction, false);
    g_autofree char *store_key = figure_key_of_access(instruction, true);
    struct figure load = figures_get(model->figures, load_key);
    float store = figures_get(model->figures, store_key).throughput;
    float any = figures_get(model->figures, "load.i").throughput;
    cost->load_latency =
        instruction->loads && load.latency >= 0 ? load.latency : cost->load_latency;
    if (load.throughput < 0 || store < 0 || any < 0)
        return;
    drop_uses(cost, instruction->operation == OP_MOVE && !instruction->step.base
                        ? UINT64_MAX
                        : model->units.of_memory);
    if (instruction->loads)
        cost_add_use(cost, UNIT_BIT(instruction->in_vectors ? UNIT_VECTOR_LOADS : UNIT_LOADS),
                     load.throughput);
    if (instruction->stores)
        cost_add_use(cost, UNIT_BIT(UNIT_STORES), store);
    float shared_load = figures_get(model->figures, "shared.load").throughput;
    float shared_store =
        figures_get(model->figures, instruction->in_vectors ? "shared.store.v" : "shared.store.i")
            .throughput;
    float wide = instruction->access_bytes >= 32
                     ? MAX(figures_get(model->figures, "shared.wide").throughput, 0)
                     : 0;
    cost_add_use(cost, UNIT_BIT(UNIT_ACCESSES),
                 (instruction->loads ? MAX(shared_load, any) + wide : 0) +
                     (instruction->stores ? MAX(shared_store, any) + wide : 0));
}

/* AMD's come from microcode, which holds up the front end meanwhile. */
static void take_gather(const struct model *model, const struct instruction *instruction,
                        struct cost *cost, float throughput)
{
    float cycles =
        throughput >= 0 ? throughput : model->core->gather_cycles * (float)instruction->lanes;
    if (throughput >= 0)
        cost->use_count = 0;
    cost_add_use(cost, UNIT_BIT(instruction->loads ? UNIT_VECTOR_LOADS : UNIT_STORES), cycles);
    cost->latency = MAX(cost->latency, cycles);
    if (model->core->maker == MAKER_AMD)
        cost->slots = cycles * (float)model->core->width;
}

void model_correct(const struct model *model, const struct instruction *instruction,
                   struct cost *cost)
{
    if (!cost->is_known) {
        *cost = (struct cost){.slots = 1, .latency = 1};
        return;
    }
    g_autofree char *key = figure_key(instruction);
    struct figure figure = figures_get(model->figures, key);
    g_autofree char *loading_key = figure_key_with_load(instruction);
    if (instruction->loads && figures_get(model->figures, loading_key).throughput >= 0)
        figure.throughput = figures_get(model->figures, loading_key).throughput;
    enum instruction_op operation = instruction->operation;
    bool only_accesses = operation == OP_MOVE && instruction_accesses(instruction);
    bool is_copy = instruction_is_copy(instruction);
    split_latency(model, instruction, cost);
    if (model->core->maker == MAKER_INTEL && !instruction->is_gather)
        cost->slots -= (float)((instruction->loads && !only_accesses) + instruction->stores);
    if (model->core->maker == MAKER_ARM && !instruction->is_gather)
        cost->slots = MIN(cost->slots, 1 + (instruction->writes[1] && instruction->loads));
    cost->slots = MAX(cost->slots, 1);
    if (figure.latency >= 0 && !only_accesses)
        cost->latency = figure.latency;

    if (instruction->is_gather)
        take_gather(model, instruction, cost, figure.throughput);
    else if (operation == OP_DIVIDE || operation == OP_ROOT)
        move_to_divider(model, instruction, cost, figure.throughput);
    else if (figure.throughput > 0 && !only_accesses)
        take_throughput(model, cost, figure.throughput);
    if (instruction_accesses(instruction) && !instruction->is_gather)
        take_accesses(model, instruction, cost);

    /* These are done with when registers are renamed. */
    if (operation == OP_NOTHING || operation == OP_SWAP || operation == OP_ZERO ||
        (is_copy &&
         (figure.latency < 0 ? (model->core->traits & CORE_ELIMINATES_COPIES) : !figure.latency)))
        *cost = (struct cost){true, .slots = 1};
}
