#include "analysis/cqa/estimate.h"

#include "analysis/code/patterns.h"
#include "analysis/cqa/front_end.h"

#include <math.h>

enum {
    MOST_GROUPS = 48,
    LINE_BYTES = 64,
};

/* The sum of what a pass asks of the core. */
struct demand {
    const struct pass *pass;
    unsigned changes;
    double overhead_share; /* what is left of counters and branches */
    double slots;
    double call_cycles;
    unsigned group_count;
    struct use groups[MOST_GROUPS];
};

double maths_call_cycles(const char *symbol)
{
    static const struct {
        const char *pattern;
        double cycles;
    } calls[] = {
        {"(exp2?|log2?)f?$", 16},
        {"(sin|cos|log10|atan|cbrt|tanh|erfc?|asin|acos|hypot|expm1|log1p)f?$", 36},
        {"(pow|tan|sincos|atan2|fmod|[sc][io][ns]h)f?$", 56},
        {"(floor|ceil|trunc|l?l?round|l?l?rint|fmin|fmax)f?$", 6},
    };
    for (size_t index = 0; symbol && index < G_N_ELEMENTS(calls); index++) {
        if (*symbol != '_' && pattern_starts(calls[index].pattern, symbol))
            return calls[index].cycles;
    }
    return 0;
}

/* Of a vector function such as _ZGVdN4v_exp, or else NULL. */
static const char *scalar_version(const char *symbol)
{
    const char *end = g_str_has_prefix(symbol, "_ZGV") ? strchr(symbol + 1, '_') : NULL;
    return end ? end + 1 : NULL;
}

static void add_uses(struct demand *demand, const struct cost *cost, uint64_t units, double share)
{
    for (const struct use *use = cost->uses; use < cost->uses + cost->use_count; use++) {
        unsigned at = 0;
        while (at < demand->group_count && demand->groups[at].units != use->units)
            at++;
        if (!(use->units & units) || at == MOST_GROUPS)
            continue;
        if (at == demand->group_count)
            demand->groups[demand->group_count++] = (struct use){use->units};
        demand->groups[at].cycles += (float)(share * use->cycles);
    }
}

static const struct cost *typical_of(const struct demand *demand, const struct step *step)
{
    const struct instruction *instruction = step->instruction;
    enum typical which = TYPICAL_INTEGER;
    if (instruction->operation >= OP_ADD && instruction->operation <= OP_EXTREME)
        which = TYPICAL_ADD + instruction->operation - OP_ADD;
    if ((which == TYPICAL_ADD || which == TYPICAL_EXTREME) && !instruction->is_float)
        which = TYPICAL_INTEGER;
    if (instruction->operation == OP_CONVERT)
        which = TYPICAL_ADD;
    if (demand->changes & HOISTED_DIVISIONS && step_is_hoistable(step))
        which = TYPICAL_MULTIPLY;
    return model_typical(demand->pass->model, which, instruction->element_bits);
}

static bool is_replaced(const struct demand *demand, const struct step *step)
{
    bool has_vector_form = step->instruction->operation != OP_DIVIDE || step->instruction->is_float;
    return (demand->changes & VECTORISED && step->computes && has_vector_form) ||
           (demand->changes & HOISTED_DIVISIONS && step_is_hoistable(step));
}

static bool is_dropped(const struct demand *demand, const struct step *step)
{
    const struct instruction *instruction = step->instruction;
    bool only_moves = instruction->operation == OP_MOVE;
    if (demand->changes & NO_STACK && !step_walks_memory(step) &&
        (only_moves || instruction->operation == OP_NOTHING ||
         (step->is_counter && !step->access && instruction->operation != OP_BRANCH)))
        return true;
    if (demand->changes & NO_MEMORY && only_moves && step->access)
        return true;
    return demand->changes & NO_ARITHMETIC &&
           (step->computes || (instruction->in_vectors && !step->access));
}

/* The share of the passes in which it is split in two: across lines of the cache or, for AMD's
 * stores, across their halves. */
static double crossing_share(const struct model *model, const struct step *step)
{
    unsigned count = 0, size_bytes = step->instruction->access_bytes;
    bool has_halves =
        step->instruction->stores && model->core->maker == MAKER_AMD && size_bytes < LINE_BYTES;
    unsigned line_bytes = has_halves ? LINE_BYTES / 2 : LINE_BYTES;
    for (uint64_t number = 0; size_bytes >= 16 && step->access == ACCESS_UNIT && number < 8;
         number++)
        count += (step->address + number * (uint64_t)step->stride_bytes) % line_bytes + size_bytes >
                 line_bytes;
    return count / 8.0;
}

static void add_access(struct demand *demand, const struct step *step, double share)
{
    const struct model *model = demand->pass->model;
    uint64_t units = model->units.of_memory;
    bool walks = step_walks_memory(step);
    if (demand->changes & NO_MEMORY || (demand->changes & NO_STACK && !walks))
        return;
    if (!(demand->changes & VECTORISED) || !walks) {
        add_uses(demand, step->cost, units, walks ? 1 + crossing_share(model, step) : share);
    } else if (step->access == ACCESS_UNIT || demand->changes & UNIT_STRIDES) {
        share = step->width_share * (1 + crossing_share(model, step));
        add_uses(demand, model_typical(model, TYPICAL_LOAD, 64), units,
                 share * step->instruction->loads);
        add_uses(demand, model_typical(model, TYPICAL_STORE, 64), units,
                 share * step->instruction->stores);
    } else {
        /* Element by element, with a shuffle for each. */
        add_uses(demand, step->cost, units, 1);
        add_uses(demand, model_typical(model, TYPICAL_SHUFFLE, 64), ~units, 1 - share);
        demand->slots += 2 * (1 - share);
    }
}

/* How often a step is needed for the work that one pass does now. */
static double share_of(const struct demand *demand, const struct step *step)
{
    if (!(demand->changes & VECTORISED))
        return 1;
    if (step->computes && !is_replaced(demand, step))
        return 1;
    return step->computes || step_walks_memory(step) ? step->width_share : demand->overhead_share;
}

static void add_step(struct demand *demand, const struct step *step)
{
    const struct model *model = demand->pass->model;
    double share = share_of(demand, step);
    bool is_gone = is_dropped(demand, step);
    if (step->access)
        add_access(demand, step, share);
    if (is_gone) {
        demand->slots += demand->changes & NO_ARITHMETIC && step->access ? share : 0;
        return;
    }
    const struct cost *cost = is_replaced(demand, step) ? typical_of(demand, step) : step->cost;
    if (!step->is_fused) {
        add_uses(demand, cost, step->access ? ~model->units.of_memory : UINT64_MAX, share);
        demand->slots += share * cost->slots;
    }
    /* A vector's call takes about twice a scalar's, and never less than one. */
    if (step->callee && !(demand->changes & NO_ARITHMETIC))
        demand->call_cycles += maths_call_cycles(step->callee) * fmin(2 * share, 1) +
                               maths_call_cycles(scalar_version(step->callee)) * share;
}

/* However the work is shared out, a set of units must do all that only they can. */
static void weigh_units(const struct demand *demand, uint64_t units, double *cycles,
                        struct estimate *estimate)
{
    double sum = 0;
    for (unsigned at = 0; at < demand->group_count; at++)
        sum += demand->groups[at].units & ~units ? 0 : demand->groups[at].cycles;
    sum /= __builtin_popcountll(units);
    enum bound bound = units & DIVIDERS ? BOUND_DIVIDER : BOUND_PORTS;
    if (sum > cycles[bound] + 1e-4) {
        cycles[bound] = sum;
        estimate->busiest_units = bound == BOUND_PORTS ? units : estimate->busiest_units;
    }
}

static void weigh_ports(const struct demand *demand, double *cycles, struct estimate *estimate)
{
    for (unsigned first = 0; first < demand->group_count; first++) {
        uint64_t own = demand->groups[first].units, all = own;
        weigh_units(demand, own, cycles, estimate);
        for (unsigned second = 0; second < demand->group_count; second++) {
            uint64_t other = demand->groups[second].units;
            if (other & own && other & ~own && own & ~other) {
                weigh_units(demand, own | other, cycles, estimate);
                weigh_units(demand, all |= other, cycles, estimate);
            }
        }
    }
}

static double chain_cycles(const struct demand *demand, int which)
{
    const struct pass *pass = demand->pass;
    const IndexVector *chain = &pass->chains[which].dependences;
    bool is_data = which == CHAIN_OF_DATA;
    double latency = 0, distance = 0;
    if (is_data && demand->changes & UNCHAINED_DATA)
        return 0;
    for (size_t index = 0; index < chain->count; index++) {
        const struct dependence *link = &pass->dependences.items[chain->items[index]];
        const struct step *step = pass_step_of(pass, link->to);
        bool is_in_register =
            link->link == LINK_MEMORY &&
            (demand->changes & NO_MEMORY ||
             (demand->changes & (NO_STACK | VECTORISED) && !step_walks_memory(step)));
        double own = is_in_register ? step->cost->latency : link->latency;
        if (demand->changes & HOISTED_DIVISIONS && step_is_hoistable(step))
            own += typical_of(demand, step)->latency - step->cost->latency;
        if (step->computes && demand->changes & NO_ARITHMETIC)
            own -= step->cost->latency;
        if (step->callee && !(demand->changes & NO_ARITHMETIC))
            own += 2 * maths_call_cycles(step->callee);
        latency += fmax(own, 0) * (is_data && pass->recurrence ? 1 : share_of(demand, step));
        distance += link->distance;
    }
    return latency / fmax(distance, 1);
}

/* With a nearly full window, the busiest units miss some of their chances. The cubes were fitted.
 */
static void add_queueing(double *cycles)
{
    enum bound units = cycles[BOUND_DIVIDER] >= cycles[BOUND_PORTS] ? BOUND_DIVIDER : BOUND_PORTS;
    if (3 * cycles[BOUND_WINDOW] < cycles[units])
        return;
    double both = cbrt(pow(cycles[units], 3) + pow(cycles[BOUND_WINDOW], 3));
    cycles[cycles[BOUND_WINDOW] > cycles[units] ? BOUND_WINDOW : units] = both;
}

struct estimate estimate_pass(const struct pass *pass, unsigned changes)
{
    struct demand demand = {pass, changes, 1};
    struct estimate estimate = {0};
    double cycles[BOUNDS] = {0};
    EACH_STEP (step, pass) {
        if (changes & VECTORISED && (step->computes || step_walks_memory(step)))
            demand.overhead_share = fmin(demand.overhead_share, fmax(step->width_share, 1.0 / 8));
    }
    EACH_STEP (step, pass)
        add_step(&demand, step);
    weigh_ports(&demand, cycles, &estimate);
    cycles[BOUND_FRONT_END] = front_end_cycles(pass, demand.slots, demand.overhead_share,
                                               !(changes & (NO_MEMORY | NO_ARITHMETIC | NO_STACK)));
    cycles[BOUND_WINDOW] = changes & (NO_ARITHMETIC | NO_STACK | HOISTED_DIVISIONS)
                               ? 0
                               : pass->window_cycles * demand.overhead_share;
    add_queueing(cycles);
    cycles[BOUND_CALLS] = demand.call_cycles ? demand.call_cycles + cycles[BOUND_FRONT_END] : 0;
    for (int which = 0; which < CHAINS; which++) {
        double own = chain_cycles(&demand, which);
        estimate.slowest_chain = own >= cycles[BOUND_CHAIN] ? which : estimate.slowest_chain;
        cycles[BOUND_CHAIN] = fmax(cycles[BOUND_CHAIN], own);
    }
    /* A counter's one cycle is never the news. */
    for (enum bound bound = 0; bound < BOUNDS; bound++) {
        bool wins_tie =
            bound && estimate.bound == BOUND_CHAIN && estimate.slowest_chain == CHAIN_OF_COUNTERS;
        if (cycles[bound] > estimate.cycles + (wins_tie ? -1e-4 : 1e-4)) {
            estimate.cycles = cycles[bound];
            estimate.bound = bound;
        }
    }
    return estimate;
}
