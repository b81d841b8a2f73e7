/* A compiler moves instructions in and out of loops, so no single one says which source loop a
 * machine loop is. The branch that decides on another pass comes nearest. */
#include "analysis/code/sources.h"

enum {
    NEARBY_INSTRUCTIONS = 512,
};

struct census {
    uint32_t count;
    uint32_t in_scope_count;
    uint32_t placed_count;
    uint32_t earlier_count;
    uint32_t later_count; /* after the deciding branch's line */
    uint32_t first_line;
    uint32_t last_line;
};

/* The last that may go back to the header or else, as in a loop that tests first, may leave. */
static uint32_t deciding_branch(const struct sources *sources, const struct graph *graph,
                                uint32_t loop)
{
    uint32_t header = graph->loops.items[loop].header, best = graph->blocks.items[header].first;
    int best_score = -1;
    EACH_MEMBER (block, graph, loop) {
        uint32_t last = graph->blocks.items[*block].end - 1;
        bool leaves = false, repeats = false;
        EACH_SUCCESSOR (next, graph, *block) {
            leaves |= !loop_holds(graph, loop, *next);
            repeats |= *next == header;
        }
        int score = 2 * leaves + repeats + 4 * (graph->blocks.items[*block].loop == loop);
        if (sources->lines.items[last].line && score > best_score) {
            best = last;
            best_score = score;
        }
    }
    return best;
}

/* Copies, constants and spills carry any line that the compiler had at hand. */
static bool belongs_to_its_line(const struct instruction *instruction, enum machine machine)
{
    uint8_t base = instruction->place.base;
    if (instruction->operation == OP_MOVE)
        return base && base != stack_pointer(machine);
    return instruction->operation < OP_ADDRESS || instruction->operation >= OP_BRANCH;
}

static struct census take_census(const struct sources *sources, const struct graph *graph,
                                 uint32_t loop, struct source_line branch)
{
    struct census census = {.first_line = branch.line, .last_line = branch.line};
    EACH_MEMBER (block, graph, loop) {
        for (uint32_t at = graph->blocks.items[*block].first; at < graph->blocks.items[*block].end;
             at++) {
            struct source_line seen = sources_line_in(sources, at, branch.scope);
            census.count++;
            census.in_scope_count += seen.scope == branch.scope;
            if (!seen.line || g_strcmp0(seen.file, branch.file) != 0 ||
                !belongs_to_its_line(&graph->instructions.items[at], sources->binary->machine))
                continue;
            census.later_count += seen.line > branch.line;
            census.earlier_count += seen.line < branch.line;
            census.placed_count++;
            census.first_line = MIN(census.first_line, seen.line);
            census.last_line = MAX(census.last_line, seen.line);
        }
    }
    return census;
}

/* A DO statement has a line to itself, but gfortran gives a vectorised loop only the body's. Before
 * an array statement, the nearest line is the procedure's own or one that does other work. */
static uint32_t line_of_do(const struct sources *sources, const struct graph *graph, uint32_t loop,
                           struct loop_source source)
{
    bool starts_in_body = false;
    EACH_MEMBER (block, graph, loop) {
        for (uint32_t at = graph->blocks.items[*block].first; at < graph->blocks.items[*block].end;
             at++)
            starts_in_body |= graph->instructions.items[at].lanes > 1 &&
                              graph->instructions.items[at].operation <= OP_EXTREME &&
                              sources_line_in(sources, at, source.scope).line == source.first_line;
    }
    uint32_t nearest = 0, header = graph->blocks.items[graph->loops.items[loop].header].first;
    bool does_work = false;
    for (uint32_t at = header - MIN(header, NEARBY_INSTRUCTIONS);
         starts_in_body && at < MIN(graph->instructions.count, header + NEARBY_INSTRUCTIONS);
         at++) {
        struct source_line seen = sources_line_in(sources, at, source.scope);
        if (seen.line >= source.first_line || seen.line < nearest ||
            g_strcmp0(seen.file, source.file) != 0)
            continue;
        const struct instruction *instruction = &graph->instructions.items[at];
        does_work = (does_work && seen.line == nearest) || !at || instruction->flow == FLOW_CALL ||
                    (instruction->is_float && instruction->operation <= OP_EXTREME) ||
                    (instruction->stores && instruction->place.index);
        nearest = seen.line;
    }
    return nearest && !does_work ? nearest : source.first_line;
}

struct loop_source sources_of_loop(const struct sources *sources, const struct graph *graph,
                                   uint32_t loop)
{
    uint32_t at = deciding_branch(sources, graph, loop);
    for (uint32_t scope = sources->lines.items[at].scope;;
         scope = sources->scopes.items[scope].parent) {
        struct source_line branch = sources_line_in(sources, at, scope);
        struct census census = take_census(sources, graph, loop, branch);
        if (scope && 2 * census.in_scope_count <= census.count)
            continue;
        bool tests_last = !census.later_count && 3 * census.earlier_count >= census.placed_count;
        struct loop_source source = {scope, branch.line ? branch.file : NULL,
                                     tests_last ? census.first_line : branch.line,
                                     census.last_line};
        if (g_str_has_prefix(sources->producer, "GNU Fortran") && loop_is_innermost(graph, loop))
            source.first_line = line_of_do(sources, graph, loop, source);
        return source;
    }
}
