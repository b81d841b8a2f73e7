#include "analysis/code/graph.h"

#include "analysis/code/callees.h"

enum {
    PROLOGUE_INSTRUCTIONS = 8,
};

enum {
    STARTS_BLOCK = 1,
    NEVER_RETURNS = 2,
};

/* The targets of one computed jump. */
struct fan {
    uint32_t jump;
    uint32_t first;
    uint32_t end;
};

struct building {
    struct graph *graph;
    uint8_t *marks; /* by instruction */
    IndexVector targets;
    VECTOR(struct fan) fans;
};

uint32_t graph_instruction_at(const struct graph *graph, uint64_t address)
{
    size_t count = VECTOR_COUNT_UP_TO(graph->instructions, address, address);
    return count && graph->instructions.items[count - 1].address == address ? (uint32_t)count - 1
                                                                            : NOWHERE;
}

uint32_t graph_block_of(const struct graph *graph, uint32_t instruction)
{
    return (uint32_t)VECTOR_COUNT_UP_TO(graph->blocks, first, instruction) - 1;
}

static bool decode_all(struct graph *graph, struct code_reader *reader)
{
    const struct routine *routine = graph->routine;
    const uint8_t *bytes =
        binary_bytes(reader->binary, routine->address, routine->end - routine->address);
    for (uint64_t at = routine->address; bytes && at < routine->end;) {
        if (graph->instructions.count == MAX_FUNCTION_INSTRUCTIONS)
            return false;
        struct instruction *next = VECTOR_ADD(graph->instructions);
        decode(reader->decoder, bytes + (at - routine->address), routine->end - at, at, next);
        at += next->size_bytes;
    }
    return bytes;
}

static void mark_targets(struct building *work, const struct binary *binary)
{
    const struct graph *graph = work->graph;
    for (uint32_t index = 0; index < graph->instructions.count; index++) {
        const struct instruction *instruction = &graph->instructions.items[index];
        if (instruction->flow <= FLOW_CALL)
            continue;
        work->marks[index + 1] |= STARTS_BLOCK;
        uint32_t first = (uint32_t)work->targets.count;
        uint32_t target = graph_instruction_at(graph, instruction->target);
        if (target != NOWHERE)
            *VECTOR_ADD(work->targets) = target;
        else if (instruction->flow != FLOW_JUMP || instruction->target != NO_ADDRESS ||
                 !graph_read_jump_table(graph, binary, index, &work->targets))
            continue;
        *VECTOR_ADD(work->fans) = (struct fan){index, first, (uint32_t)work->targets.count};
    }
    for (size_t index = 0; index < work->targets.count; index++)
        work->marks[work->targets.items[index]] |= STARTS_BLOCK;
}

/* Falling out of such a call into unrelated code would make up loops. It matters only where other
 * flow reaches what follows. */
static void mark_last_calls(struct building *work, struct code_reader *reader)
{
    const struct graph *graph = work->graph;
    for (uint32_t index = 0; index + 1 < graph->instructions.count; index++) {
        const struct instruction *call = &graph->instructions.items[index];
        if (call->flow == FLOW_CALL &&
            callee_never_returns(reader, call,
                                 work->marks[index + 1] || call[1].operation == OP_NOTHING)) {
            work->marks[index] |= NEVER_RETURNS;
            work->marks[index + 1] |= STARTS_BLOCK;
        }
    }
}

static void make_blocks(struct building *work)
{
    struct graph *graph = work->graph;
    uint32_t count = (uint32_t)graph->instructions.count;
    for (uint32_t index = 0; index < count; index++) {
        if (!index || work->marks[index] & STARTS_BLOCK)
            *VECTOR_ADD(graph->blocks) =
                (struct block){index, .loop = NOWHERE, .entrance = NOWHERE};
        graph->blocks.items[graph->blocks.count - 1].end = index + 1;
    }
    g_autofree uint32_t *linked_from = g_new0(uint32_t, graph->blocks.count + 1);
    VECTOR_RESERVE(graph->edges, 1);
    for (uint32_t index = 0, fan = 0; index < graph->blocks.count; index++) {
        struct block *block = &graph->blocks.items[index];
        const struct instruction *last = &graph->instructions.items[block->end - 1];
        block->first_edge = (uint32_t)graph->edges.count;
        if (last->flow <= FLOW_BRANCH && block->end < count &&
            !(work->marks[block->end - 1] & NEVER_RETURNS)) {
            *VECTOR_ADD(graph->edges) = index + 1;
            linked_from[index + 1] = index + 1;
        }
        bool has_fan = fan < work->fans.count && work->fans.items[fan].jump == block->end - 1;
        for (uint32_t at = has_fan ? work->fans.items[fan].first : 0;
             has_fan && at < work->fans.items[fan].end; at++) {
            uint32_t target = graph_block_of(graph, work->targets.items[at]);
            if (linked_from[target] != index + 1)
                *VECTOR_ADD(graph->edges) = target;
            linked_from[target] = index + 1;
        }
        fan += has_fan;
        block->edge_count = (uint32_t)graph->edges.count - block->first_edge;
        block->has_unknown_jump = last->flow == FLOW_JUMP && last->target == NO_ADDRESS && !has_fan;
    }
}

bool graph_build(struct graph *graph, struct code_reader *reader, const struct routine *routine)
{
    graph->routine = routine;
    graph->instructions.count = graph->blocks.count = graph->edges.count = 0;
    graph->loops.count = graph->members.count = 0;
    if (!decode_all(graph, reader))
        return false;
    g_autofree uint8_t *marks = g_new0(uint8_t, graph->instructions.count + 1);
    struct building work = {graph, marks};
    mark_targets(&work, reader->binary);
    mark_last_calls(&work, reader);
    make_blocks(&work);
    g_free(work.targets.items);
    g_free(work.fans.items);
    return graph_find_loops(graph);
}

bool graph_has_frame_pointer(const struct graph *graph, enum machine machine)
{
    for (size_t at = 0; at < MIN(graph->instructions.count, PROLOGUE_INSTRUCTIONS); at++) {
        const struct instruction *instruction = &graph->instructions.items[at];
        if (instruction->writes[0] == frame_pointer(machine) &&
            instruction->value.base == stack_pointer(machine))
            return true;
    }
    return false;
}

void graph_release(struct graph *graph)
{
    g_free(graph->instructions.items);
    g_free(graph->blocks.items);
    g_free(graph->edges.items);
    g_free(graph->loops.items);
    g_free(graph->members.items);
}
