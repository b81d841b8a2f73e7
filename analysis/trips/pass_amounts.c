#include "analysis/trips/pass_amounts.h"

#include "analysis/code/paths.h"

/* Counting a block's run takes about 3 cycles. All may take 1.5 times the trip itself. */
#define COUNTED_BLOCKS_PER_CYCLE 0.5

static void add_block(double *amounts, const struct graph *graph, uint32_t block, double share)
{
    for (uint32_t at = graph->blocks.items[block].first; at < graph->blocks.items[block].end;
         at++) {
        const struct instruction *instruction = &graph->instructions.items[at];
        double flops = share * instruction_flops(instruction);
        bool is_vector = instruction->lanes > 1;
        amounts[is_vector ? PASS_VECTOR_FLOPS : PASS_SCALAR_FLOPS] += flops;
        amounts[is_vector ? PASS_VECTOR_INSTRUCTIONS : PASS_SCALAR_INSTRUCTIONS] +=
            flops ? share : 0;
        amounts[PASS_SINGLE_FLOPS] += instruction->element_bits <= 32 ? flops : 0;
        amounts[PASS_BYTES] +=
            share * (instruction->loads + instruction->stores) * instruction->access_bytes;
    }
}

static bool has_amounts(const struct graph *graph, uint32_t loop, uint32_t block)
{
    double own[PASS_AMOUNTS] = {0};
    add_block(own, graph, block, graph->blocks.items[block].loop == loop);
    return own[PASS_SCALAR_FLOPS] + own[PASS_VECTOR_FLOPS] + own[PASS_BYTES] > 0;
}

/* Whether it runs once in each trip: it is on every path, after the start and before any way out.
 */
static bool is_in_every_trip(const struct graph *graph, const struct counted_loop *counted,
                             const struct paths *paths, uint32_t block)
{
    if (graph->blocks.items[block].first == counted->trip_start)
        return true;
    bool is_sure = paths->total_count == (double)paths->chosen.count;
    for (size_t index = 0; is_sure && index < paths->chosen.count; index++) {
        const uint32_t *at = paths->blocks.items + paths->chosen.items[index].first,
                       *end = at + paths->chosen.items[index].count;
        while (at < end && graph->blocks.items[*at].first != counted->trip_start)
            at++;
        for (; at < end && *at != block; at++) {
            EACH_SUCCESSOR (next, graph, *at)
                is_sure &= loop_holds(graph, counted->loop, *next);
        }
        is_sure &= at < end;
    }
    return is_sure;
}

/* How often in a trip, if each branch goes either way as often. */
static double share_of(const struct paths *paths, uint32_t block)
{
    double share = 0;
    for (size_t index = 0; index < paths->chosen.count; index++) {
        const struct path *path = &paths->chosen.items[index];
        for (uint32_t at = 0; at < path->count; at++)
            share += paths->blocks.items[path->first + at] == block ? path->share : 0;
    }
    return share;
}

void pass_amounts_plan(struct planned_loop *planned, struct counted_loop *counted,
                       const struct detour *detour, struct code_reader *reader, double cycles)
{
    const struct graph *graph = &detour->function->graph;
    CLEANUP(paths_release) struct paths paths = {0};
    paths_find(&paths, graph, reader, counted->loop);
    double means[PASS_AMOUNTS] = {0}, counted_share = 0;
    bool may_count = true;
    EACH_MEMBER (block, graph, counted->loop) {
        uint32_t first = graph->blocks.items[*block].first;
        if (!has_amounts(graph, counted->loop, *block))
            continue;
        add_block(means, graph, *block, share_of(&paths, *block));
        if (is_in_every_trip(graph, counted, &paths, *block)) {
            add_block(planned->amounts, graph, *block, 1);
        } else if (counted->block_count < MAX_COUNTED_BLOCKS &&
                   !(detour->marks[first] & IS_BYPASSED)) {
            double own[PASS_AMOUNTS] = {0};
            add_block(own, graph, *block, 1);
            for (enum pass_amount amount = 0; amount < PASS_AMOUNTS; amount++)
                planned->block_amounts[counted->block_count][amount] = (uint32_t)own[amount];
            counted->block_starts[counted->block_count++] = first;
            counted_share += share_of(&paths, *block);
        } else {
            may_count = false;
        }
    }
    planned->has_exact_amounts = may_count && counted_share <= COUNTED_BLOCKS_PER_CYCLE * cycles;
    if (!planned->has_exact_amounts) {
        counted->block_count = 0;
        memcpy(planned->amounts, means, sizeof means);
    }
}
