#include "analysis/trips/pass_amounts.h"

#include "analysis/code/paths.h"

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

/* Whether no trip can end before it has done all its arithmetic. */
static bool runs_whole(const struct graph *graph, uint32_t loop, uint32_t trip_start)
{
    bool may_have_left = false;
    EACH_MEMBER (block, graph, loop) {
        double own[PASS_AMOUNTS] = {0};
        add_block(own, graph, *block, graph->blocks.items[*block].loop == loop);
        may_have_left &= graph->blocks.items[*block].first != trip_start;
        if (may_have_left && own[PASS_SCALAR_FLOPS] + own[PASS_VECTOR_FLOPS] > 0)
            return false;
        EACH_SUCCESSOR (next, graph, *block)
            may_have_left |= !loop_holds(graph, loop, *next);
    }
    return true;
}

void pass_amounts_fill(struct planned_loop *planned, const struct graph *graph,
                       struct code_reader *reader, uint32_t loop, uint32_t trip_start)
{
    CLEANUP(paths_release) struct paths paths = {0};
    paths_find(&paths, graph, reader, loop);
    bool is_exact =
        paths.total_count == (double)paths.chosen.count && runs_whole(graph, loop, trip_start);
    double first[PASS_AMOUNTS];
    for (size_t index = 0; index < paths.chosen.count; index++) {
        const struct path *path = &paths.chosen.items[index];
        double own[PASS_AMOUNTS] = {0};
        for (uint32_t at = 0; at < path->count; at++) {
            uint32_t block = paths.blocks.items[path->first + at];
            add_block(own, graph, block, graph->blocks.items[block].loop == loop);
        }
        for (enum pass_amount amount = 0; amount < PASS_AMOUNTS; amount++) {
            first[amount] = index ? first[amount] : own[amount];
            is_exact &= amount == PASS_BYTES || own[amount] == first[amount];
            planned->amounts[amount] += path->share * own[amount];
        }
    }
    planned->has_exact_amounts = is_exact;
}
