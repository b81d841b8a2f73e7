#include "analysis/trips/trip_start.h"

/* A compiler may also turn a loop so that the header is all its work, and the rest only moves. */
static bool header_only_tests(const struct graph *graph, uint32_t loop)
{
    bool computes = false, rest_stores = false;
    EACH_MEMBER (block, graph, loop) {
        for (uint32_t at = graph->blocks.items[*block].first; at < graph->blocks.items[*block].end;
             at++) {
            const struct instruction *instruction = &graph->instructions.items[at];
            if (*block != graph->loops.items[loop].header)
                rest_stores |= instruction->stores;
            else if (instruction->stores || instruction_flops(instruction))
                return false;
            else
                computes |= instruction->operation != OP_MOVE &&
                            instruction->operation != OP_COMPARE &&
                            instruction->flow != FLOW_BRANCH;
        }
    }
    return !computes || rest_stores;
}

uint32_t find_trip_start(const struct graph *graph, uint32_t loop)
{
    uint32_t header = graph->loops.items[loop].header, body = NOWHERE;
    const struct block *test = &graph->blocks.items[header];
    EACH_SUCCESSOR (next, graph, header) {
        if (loop_holds(graph, loop, *next))
            body = body == NOWHERE ? *next : header;
    }
    if (body == NOWHERE || test->edge_count != 2 || graph->blocks.items[body].loop != loop ||
        graph->blocks.items[body].entrance != header || !header_only_tests(graph, loop))
        return test->first;
    EACH_MEMBER (block, graph, loop) {
        bool repeats = false, leaves = false;
        EACH_SUCCESSOR (next, graph, *block) {
            repeats |= *next == header;
            leaves |= !loop_holds(graph, loop, *next);
        }
        if (repeats && leaves)
            return test->first;
    }
    return graph->blocks.items[body].first;
}
