/* A compiler often makes several machine loops of one source loop. The main one does the most in a
 * pass. A peeled one comes before it and a remainder after it; an alternative runs in its place. */
#include "analysis/cqa/survey.h"

#include "analysis/code/patterns.h"

#include <math.h>

enum {
    /* Versions lie close together. */
    MAX_SEARCHED_BLOCKS = 256,
    MAX_SEARCHED_LOOPS = 64,
};

static double work_of(const struct loop_survey *survey)
{
    const double *amounts = survey->amounts;
    return amounts[AMOUNT_FLOPS] ? amounts[AMOUNT_FLOPS]
           : survey->elements    ? survey->elements
                                 : amounts[AMOUNT_WALKING_WIDTH];
}

/* In an assembly file, each machine loop has lines of its own. */
static bool has_source(const struct loop_survey *survey)
{
    return survey->source.first_line &&
           !(survey->source.file && pattern_matches("(?i)\\.(s|asm)$", survey->source.file, -1));
}

/* Without lines, by doing the same to more elements. */
static bool are_versions(const struct loop_survey *one, const struct loop_survey *other)
{
    if (has_source(one) || has_source(other))
        return one->source.scope == other->source.scope &&
               (one->source.first_line == other->source.first_line ||
                one->source.last_line == other->source.last_line) &&
               !g_strcmp0(one->source.file, other->source.file);
    if (!one->elements || !other->elements || one->elements == other->elements)
        return false;
    for (enum amount amount = AMOUNT_FLOPS; amount <= AMOUNT_STORED_BYTES; amount += 2) {
        if (fabs(one->amounts[amount] / one->elements - other->amounts[amount] / other->elements) >
            0.01)
            return false;
    }
    return one->amounts[AMOUNT_FLOPS] || one->amounts[AMOUNT_STORED_BYTES];
}

/* Within one pass of the loop around them. */
static bool leads_to(const struct graph *graph, uint32_t from, uint32_t to)
{
    uint32_t queue[MAX_SEARCHED_BLOCKS] = {graph->loops.items[from].header}, count = 1;
    uint32_t goal_order = graph->blocks.items[graph->loops.items[to].header].order;
    for (uint32_t index = 0; index < count; index++) {
        EACH_SUCCESSOR (next, graph, queue[index]) {
            uint32_t order = graph->blocks.items[*next].order, known = 0;
            if (order <= graph->blocks.items[queue[index]].order)
                continue;
            if (loop_holds(graph, to, *next))
                return true;
            while (known < count && queue[known] != *next)
                known++;
            if (known == count && count < MAX_SEARCHED_BLOCKS && order < goal_order)
                queue[count++] = *next;
        }
    }
    return false;
}

static void name_versions(struct surveyor *surveyor, const uint32_t *group, size_t count)
{
    const struct graph *graph = surveyor->graph;
    struct loop_survey *surveys = surveyor->loops.items;
    uint32_t main = group[0], first_line = UINT32_MAX;
    for (size_t index = 0; index < count; index++) {
        main = work_of(&surveys[group[index]]) > work_of(&surveys[main]) ? group[index] : main;
        first_line = MIN(first_line, surveys[group[index]].source.first_line);
    }
    for (size_t index = 0; index < count; index++) {
        uint32_t loop = group[index];
        enum version version =
            work_of(&surveys[loop]) >= work_of(&surveys[main]) ? VERSION_MAIN : VERSION_ALTERNATIVE;
        surveys[loop].version = version;
        if (has_source(&surveys[loop]))
            surveys[loop].source.first_line = first_line;
    }
    for (size_t index = 0; index < count * count; index++) {
        uint32_t loop = group[index / count], other = group[index % count];
        if (surveys[loop].version != VERSION_ALTERNATIVE || surveys[other].version != VERSION_MAIN)
            continue;
        if (leads_to(graph, other, loop))
            surveys[loop].version = VERSION_REMAINDER;
        else if (leads_to(graph, loop, other))
            surveys[loop].version = VERSION_PEELED;
    }
}

/* A compiler may copy a whole nest, as for arrays whose stride turns out to be 1. */
static bool have_same_nest(const struct surveyor *surveyor, uint32_t one, uint32_t other)
{
    const struct loop_survey *surveys = surveyor->loops.items;
    one = surveyor->graph->loops.items[one].parent;
    other = surveyor->graph->loops.items[other].parent;
    return one == other || (one != NOWHERE && other != NOWHERE && has_source(&surveys[one]) &&
                            are_versions(&surveys[one], &surveys[other]));
}

void survey_versions(struct surveyor *surveyor)
{
    const struct graph *graph = surveyor->graph;
    const struct loop_survey *surveys = surveyor->loops.items;
    for (uint32_t loop = 0; loop < graph->loops.count; loop++) {
        if (!loop_is_innermost(graph, loop) || surveys[loop].version != VERSION_ONLY)
            continue;
        uint32_t group[MAX_SEARCHED_LOOPS] = {loop};
        size_t count = 1;
        for (uint32_t other = loop + 1; other < MIN(graph->loops.count, loop + MAX_SEARCHED_LOOPS);
             other++) {
            bool is_neighbour = have_same_nest(surveyor, loop, other) &&
                                (has_source(&surveys[loop]) || other == group[count - 1] + 1);
            if (is_neighbour && loop_is_innermost(graph, other) &&
                surveys[other].version == VERSION_ONLY &&
                are_versions(&surveys[has_source(&surveys[loop]) ? loop : other - 1],
                             &surveys[other]))
                group[count++] = other;
        }
        if (count > 1)
            name_versions(surveyor, group, count);
    }
}
