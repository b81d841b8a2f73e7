/* What a loop carries from pass to pass. Steps that all depend on each other make a knot (Tarjan's
 * strongly connected components), and each knot is a reduction, a recurrence or harmless. */
#include "analysis/cqa/pass.h"

struct node {
    uint32_t next_link; /* the next of its inputs to follow */
    uint32_t visit;     /* 0 until it is reached */
    uint32_t earliest;  /* the earliest open visit that it leads back to */
    uint32_t caller;
    uint32_t earlier_open;
    uint32_t knot; /* the node that stands for it; NOWHERE while it is open */
    uint32_t inner_input_count;

    /* These are of the knot that it stands for. */
    const struct step *slowest;
    unsigned operations;
    unsigned distance;
    bool goes_through_arrays;
    bool is_irregular; /* it does more than gather values */
    bool takes_data;
};

#define OPERATION(name) (1U << OP_##name)

static bool is_of_data(const struct pass *pass, uint32_t node)
{
    return node < pass->steps.count && !pass->steps.items[node].is_counter;
}

/* The next step that it waits for, or NOWHERE. */
static uint32_t next_input(const struct pass *pass, struct node *nodes, uint32_t at)
{
    while (nodes[at].next_link < pass->dependences.count) {
        const struct dependence *link = &pass->dependences.items[nodes[at].next_link++];
        if (link->to != at)
            break;
        if (is_of_data(pass, link->from))
            return link->from;
    }
    return NOWHERE;
}

static void find_knots_from(const struct pass *pass, struct node *nodes, uint32_t at)
{
    uint32_t visit = 0, latest_open = NOWHERE;
    nodes[at].caller = NOWHERE;
    while (at != NOWHERE) {
        struct node *node = &nodes[at];
        if (!node->visit) {
            node->visit = node->earliest = ++visit;
            node->earlier_open = latest_open;
            latest_open = at;
        }
        uint32_t input = next_input(pass, nodes, at);
        if (input == NOWHERE) {
            for (; node->earliest == node->visit && node->knot == NOWHERE;
                 latest_open = nodes[latest_open].earlier_open)
                nodes[latest_open].knot = at;
            at = node->caller;
            if (at != NOWHERE)
                nodes[at].earliest = MIN(nodes[at].earliest, node->earliest);
        } else if (!nodes[input].visit) {
            nodes[input].caller = at;
            at = input;
        } else if (nodes[input].knot == NOWHERE) {
            node->earliest = MIN(node->earliest, nodes[input].visit);
        }
    }
}

static enum instruction_op operation_along(const struct dependence *link,
                                           const struct instruction *instruction)
{
    bool adds = instruction->operation == OP_FUSED ? link->link == LINK_KEY
                                                   : instruction->operation == OP_ADDRESS;
    return adds ? OP_ADD : instruction->operation;
}

/* As in `lea (%rax,%rax,4)`, or in Arm's additions that shift. */
static bool scales_result_of(const struct instruction *user, const struct instruction *writer)
{
    const struct sum *sum = &user->value;
    return user->has_sum && sum->index && WRITES(writer, sum->index) &&
           (sum->scale != 1 || sum->base == sum->index);
}

static double slowness_of(const struct step *step)
{
    return step ? step->cost->latency + (step->computes ? 100 : 0) : -1;
}

static void take_inner_link(struct node *knot, struct node *user, const struct step *step,
                            const struct dependence *link)
{
    const struct instruction *instruction = step->instruction;
    enum instruction_op operation = operation_along(link, instruction);
    bool is_arithmetic = operation == OP_ADD || operation == OP_MULTIPLY;
    bool takes_it_twice =
        user->inner_input_count++ || (instruction->in_vectors && !instruction->reads[1] &&
                                      !instruction->loads && !instruction->has_constant);
    knot->operations |= 1U << operation;
    knot->distance += link->distance;
    knot->takes_data |= instruction->loads;
    knot->goes_through_arrays |=
        link->link == LINK_ADDRESS ||
        (step_walks_memory(step) && (link->link == LINK_MEMORY || instruction->stores));
    knot->is_irregular |=
        (is_arithmetic && takes_it_twice) || (link->link == LINK_KEY && instruction->negates_key);
    if (slowness_of(step) >= slowness_of(knot->slowest))
        knot->slowest = step;
}

static bool needs_partial_results(const struct step *user)
{
    enum instruction_op use = user->instruction->operation;
    return use != OP_COMPARE && use != OP_SELECT && (use != OP_MOVE || step_walks_memory(user));
}

static void judge(struct pass *pass, const struct node *knot)
{
    const struct instruction *slowest = knot->slowest->instruction;
    unsigned operations = knot->operations & ~(OPERATION(MOVE) | OPERATION(SELECT));
    if (operations & OPERATION(COMPARE))
        operations = (operations & ~(OPERATION(COMPARE) | OPERATION(LOGIC))) | OPERATION(EXTREME);
    bool chooses = knot->operations & (OPERATION(SELECT) | OPERATION(COMPARE));
    bool only_accumulates = !knot->is_irregular && (chooses || knot->distance == 1) &&
                            (operations == OPERATION(ADD) || operations == OPERATION(MULTIPLY) ||
                             operations == OPERATION(EXTREME) || operations == OPERATION(LOGIC));
    /* These two are a vector of counters, and a wait for the rest of a register. */
    bool counts = operations == OPERATION(ADD) && !knot->takes_data && !slowest->is_float &&
                  slowest->lanes > 1;
    bool only_merges =
        !(operations & ~(OPERATION(CONVERT) | OPERATION(SHUFFLE) | OPERATION(OTHER)));
    if (!knot->goes_through_arrays && (counts || only_merges))
        return;
    const struct step **kept =
        only_accumulates && !knot->goes_through_arrays ? &pass->reduction : &pass->recurrence;
    if (!*kept || (slowest->is_float && !(*kept)->instruction->is_float))
        *kept = knot->slowest;
}

void pass_find_carried(struct pass *pass)
{
    uint32_t count = (uint32_t)pass->steps.count;
    g_autofree struct node *nodes = g_new(struct node, count);
    for (uint32_t at = 0; at < count; at++)
        nodes[at] = (struct node){.next_link = NOWHERE, .knot = NOWHERE};
    for (size_t index = pass->dependences.count; index--;) {
        if (pass->dependences.items[index].to < count)
            nodes[pass->dependences.items[index].to].next_link = (uint32_t)index;
    }
    for (uint32_t at = 0; at < count; at++) {
        if (!nodes[at].visit && is_of_data(pass, at))
            find_knots_from(pass, nodes, at);
    }
    for (size_t index = 0; index < pass->dependences.count; index++) {
        const struct dependence *link = &pass->dependences.items[index];
        if (!is_of_data(pass, link->from) || !is_of_data(pass, link->to))
            continue;
        struct node *from = &nodes[nodes[link->from].knot], *to = &nodes[nodes[link->to].knot];
        const struct step *user = &pass->steps.items[link->to];
        if (from == to) {
            take_inner_link(to, &nodes[link->to], user, link);
            to->is_irregular |=
                scales_result_of(user->instruction, pass->steps.items[link->from].instruction);
        } else {
            from->is_irregular |= needs_partial_results(user);
            to->takes_data = true;
        }
    }
    pass->reduction = pass->recurrence = NULL;
    for (uint32_t at = 0; at < count; at++) {
        if (nodes[at].slowest)
            judge(pass, &nodes[at]);
    }
}
