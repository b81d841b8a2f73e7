#include "analysis/code/paths.h"

#include "analysis/code/callees.h"
#include "analysis/code/patterns.h"

enum {
    /* A long loop gets fewer paths. */
    INSTRUCTION_BUDGET = 2048,
};

#define MOST_PATHS 1e15

struct search {
    struct paths *paths;
    const struct graph *graph;
    uint32_t loop;
    uint32_t header;
};

static const struct instruction *rare_call_in(const struct graph *graph, struct code_reader *reader,
                                              uint32_t block)
{
    const struct block *record = &graph->blocks.items[block];
    for (uint32_t at = record->first; at < record->end; at++) {
        const struct instruction *call = &graph->instructions.items[at];
        const char *name = call->flow == FLOW_CALL ? callee_symbol(reader, call) : NULL;
        if (name && pattern_starts("(sqrt[fl]?|__(mul|div)[sdx]c3)$", name))
            return call;
    }
    return NULL;
}

/* Clang looks at the second part of a complex product only if the first is not a number. */
static bool is_second_check(const struct graph *graph, struct code_reader *reader, uint32_t block)
{
    const struct block *record = &graph->blocks.items[block];
    if (record->end - record->first != 2 || record->edge_count != 2 || record->entrance == NOWHERE)
        return false;
    const uint32_t *nexts = graph->edges.items + record->first_edge;
    EACH_SUCCESSOR (other, graph, record->entrance) {
        if (*other == nexts[0] || *other == nexts[1])
            return rare_call_in(graph, reader, nexts[*other == nexts[0]]);
    }
    return false;
}

static double ways_by_edge(const struct search *search, uint32_t block, uint32_t next)
{
    const struct graph *graph = search->graph;
    if (next == search->header)
        return 1;
    return loop_holds(graph, search->loop, next) &&
                   graph->blocks.items[next].order > graph->blocks.items[block].order
               ? search->paths->counts.items[next]
               : 0;
}

/* With a reader, it leaves out the rare blocks. Returns the loop's instructions. */
static size_t count_ways(const struct search *search, struct code_reader *reader)
{
    const struct graph *graph = search->graph;
    const struct loop *loop = &graph->loops.items[search->loop];
    struct paths *paths = search->paths;
    size_t instruction_count = 0;
    paths->exit_count = 0;
    paths->rare_call = NULL;
    for (uint32_t member = loop->member_count; member--;) {
        uint32_t block = graph->members.items[loop->first_member + member];
        const struct instruction *rare_call = reader ? rare_call_in(graph, reader, block) : NULL;
        bool is_left_out = rare_call || (reader && is_second_check(graph, reader, block));
        bool leaves = false;
        double count = 0;
        EACH_SUCCESSOR (next, graph, block) {
            count += ways_by_edge(search, block, *next);
            leaves |= !loop_holds(graph, search->loop, *next);
        }
        paths->counts.items[block] = is_left_out ? 0 : MIN(count, MOST_PATHS);
        paths->rare_call = rare_call ? rare_call : paths->rare_call;
        paths->exit_count += leaves && !is_left_out;
        instruction_count += graph->blocks.items[block].end - graph->blocks.items[block].first;
    }
    paths->total_count = paths->counts.items[search->header];
    return instruction_count;
}

/* The path of that number or, for a sample, one by tossing coins. */
static void add_path(const struct search *search, uint32_t number, bool is_sample)
{
    struct paths *paths = search->paths;
    struct path path = {(uint32_t)paths->blocks.count, 0, 1};
    double rest = number;
    uint32_t block = search->header;
    do {
        *VECTOR_ADD(paths->blocks) = block;
        uint32_t from = block, open_count = 0;
        EACH_SUCCESSOR (next, search->graph, from)
            open_count += ways_by_edge(search, from, *next) > 0;
        /* Each two samples go opposite ways. */
        if (is_sample)
            rest = (double)((hash_number(from, number / 2) + number) % MAX(open_count, 1));
        EACH_SUCCESSOR (next, search->graph, from) {
            double ways = MIN(ways_by_edge(search, from, *next), is_sample ? 1 : MOST_PATHS);
            block = *next;
            if (rest < ways)
                break;
            rest -= ways;
        }
        path.share /= open_count;
        path.count++;
    } while (block != search->header);
    *VECTOR_ADD(paths->chosen) = path;
}

void paths_find(struct paths *paths, const struct graph *graph, struct code_reader *reader,
                uint32_t loop)
{
    struct search search = {paths, graph, loop, graph->loops.items[loop].header};
    VECTOR_RESERVE(paths->counts, graph->blocks.count);
    paths->chosen.count = paths->blocks.count = 0;
    size_t instruction_count = count_ways(&search, reader);
    if (!paths->total_count)
        count_ways(&search, NULL);
    size_t room =
        CLAMP(INSTRUCTION_BUDGET / MAX(instruction_count, 1) / 2 * 2, 2, MOST_CHOSEN_PATHS);
    bool is_sample = paths->total_count > (double)room;
    for (uint32_t number = 0; number < (is_sample ? (double)room : paths->total_count); number++) {
        add_path(&search, number, is_sample);
        if (is_sample)
            paths->chosen.items[number].share = 1 / (double)room;
    }
}

void paths_release(struct paths *paths)
{
    g_free(paths->chosen.items);
    g_free(paths->blocks.items);
    g_free(paths->counts.items);
}
