/* The original stays right from every address that anything can reach, so the worst that a
 * forgotten way can cost is a count. A patch at a loop's header begins an entry. Any other goes on
 * with the open ones. */
#include "analysis/trips/detour.h"

#include "analysis/trips/trip_start.h"

enum {
    /* Beside the marks of detour.h. */
    IS_LEFT = 16,   /* the ways on from it have been seen to */
    IS_CAUGHT = 32, /* so have the ways to it */
    FARTHEST_STEPS = 64,
};

/* Neither rcx, which the counting needs, nor rbp, by which stacks may be walked. */
static const uint8_t spare_registers[] = {11, 10, 9, 8, 7, 6, 2, 0, 15, 14, 13, 12, 3};

unsigned detour_borrower_count(const struct detour *detour, uint32_t instruction)
{
    unsigned count = 0;
    EACH_COUNTED (counted, detour)
        count += counted->counter != IN_MEMORY &&
                 counted_holds(&detour->function->graph, counted, instruction);
    return count;
}

static bool is_counted(const struct detour *detour, uint32_t instruction)
{
    EACH_COUNTED (counted, detour) {
        if (counted_holds(&detour->function->graph, counted, instruction))
            return true;
    }
    return false;
}

static bool try_patch(struct detour *detour, uint32_t first)
{
    const struct function *function = detour->function;
    const struct graph *graph = &function->graph;
    const struct instruction *all = graph->instructions.items;
    if (detour->marks[first] & IS_COVERED)
        return true;
    EACH_COUNTED (counted, detour) {
        if (counted->counter != IN_MEMORY && counted_holds(graph, counted, first) &&
            first != counted_header(graph, counted))
            return false;
    }
    uint32_t end = first;
    for (unsigned size_bytes = 0; size_bytes < PATCH_BYTES; size_bytes += all[end++].size_bytes) {
        if (end == graph->instructions.count || function->moves[end].stays ||
            detour->marks[end] & IS_COVERED ||
            (end > first && (function->has_unknown_jump || all[end - 1].flow > FLOW_BRANCH)))
            return false;
    }
    for (unsigned at = 1; at < PATCH_BYTES; at++) {
        if (function->targets[all[first].address - graph->routine->address + at])
            return false;
    }
    detour->marks[first] |= IS_PATCHED;
    while (end > first)
        detour->marks[--end] |= IS_COPIED | IS_COVERED;
    return true;
}

static bool leave(struct detour *detour, uint32_t from, int steps_left);

/* The original runs on from `from` to `to`. It must reach the copy before anything is to count. */
static bool rejoin(struct detour *detour, uint32_t from, uint32_t to, int steps_left)
{
    const struct graph *graph = &detour->function->graph;
    bool is_last_chance = false;
    EACH_COUNTED (counted, detour) {
        bool enters = counted_holds(graph, counted, to) && !counted_holds(graph, counted, from);
        if (enters != (to == counted_header(graph, counted)))
            return false;
        is_last_chance |= enters || to == counted->trip_start;
    }
    if (!is_counted(detour, to) || try_patch(detour, to))
        return true;
    detour->marks[to] |= IS_BYPASSED;
    return !is_last_chance && steps_left && leave(detour, to, steps_left - 1);
}

static bool leave(struct detour *detour, uint32_t from, int steps_left)
{
    const struct graph *graph = &detour->function->graph;
    uint32_t block = graph_block_of(graph, from);
    if (detour->marks[from] & IS_LEFT)
        return true;
    detour->marks[from] |= IS_LEFT;
    if (from + 1 < graph->blocks.items[block].end)
        return rejoin(detour, from, from + 1, steps_left);
    EACH_SUCCESSOR (next, graph, block) {
        if (!rejoin(detour, from, graph->blocks.items[*next].first, steps_left))
            return false;
    }
    return true;
}

static bool is_padding(const struct function *function, uint32_t block)
{
    const struct block *record = &function->graph.blocks.items[block];
    bool is_idle = !function->is_reached[block];
    for (uint32_t at = record->first; is_idle && at < record->end; at++)
        is_idle = function->graph.instructions.items[at].operation == OP_NOTHING &&
                  !function_targets_at(function, at);
    return is_idle;
}

/* Sees to it that the instruction only ever runs in the copy, by patches at it or before it. */
static bool catch_before(struct detour *detour, uint32_t instruction, int steps_left)
{
    const struct function *function = detour->function;
    const struct graph *graph = &function->graph;
    if (detour->marks[instruction] & IS_CAUGHT || detour_borrower_count(detour, instruction))
        return true;
    if (is_counted(detour, instruction) || function->moves[instruction].stays)
        return false;
    detour->marks[instruction] |= IS_COPIED | IS_CAUGHT;
    if (try_patch(detour, instruction))
        return true;
    if (!instruction || !steps_left || function->has_unknown_jump ||
        function_targets_at(function, instruction) & IS_OUTSIDERS_TARGET)
        return false;
    uint32_t own = graph_block_of(graph, instruction);
    if (instruction > graph->blocks.items[own].first)
        return catch_before(detour, instruction - 1, steps_left - 1);
    for (uint32_t block = 0; block < graph->blocks.count; block++) {
        EACH_SUCCESSOR (next, graph, block) {
            if (*next == own && !is_padding(function, block) &&
                !catch_before(detour, graph->blocks.items[block].end - 1, steps_left - 1))
                return false;
        }
    }
    return function->is_reached[own];
}

/* An exception's handler or a `.cold` part goes on with the entry that it left, if it can. */
static bool take_back(struct detour *detour, const struct counted_loop *counted, uint32_t to)
{
    uint32_t header = counted_header(&detour->function->graph, counted);
    if (to != header && try_patch(detour, to))
        return true;
    detour->marks[to] |= to == header ? 0 : IS_BYPASSED;
    if (to != header && to != counted->trip_start && leave(detour, to, FARTHEST_STEPS))
        return true;
    return (to == header || counted->trip_start == header) && try_patch(detour, header);
}

static bool catch_entries(struct detour *detour, const struct counted_loop *counted)
{
    const struct function *function = detour->function;
    const struct graph *graph = &function->graph;
    uint32_t header = counted_header(graph, counted);
    if ((!header || function->has_unknown_jump) && !try_patch(detour, header))
        return false;
    for (uint32_t block = 0; block < graph->blocks.count; block++) {
        uint32_t from = graph->blocks.items[block].end - 1;
        EACH_SUCCESSOR (next, graph, block) {
            uint32_t to = graph->blocks.items[*next].first;
            if (!loop_holds(graph, counted->loop, *next) || is_counted(detour, from) ||
                is_padding(function, block) || (to == header && try_patch(detour, to)))
                continue;
            if (!(function->is_reached[block] ? catch_before(detour, from, FARTHEST_STEPS)
                                              : take_back(detour, counted, to)))
                return false;
        }
    }
    return true;
}

static bool place_patches(struct detour *detour)
{
    const struct function *function = detour->function;
    const struct graph *graph = &function->graph;
    memset(detour->marks, 0, graph->instructions.count);
    EACH_COUNTED (counted, detour) {
        if (!catch_entries(detour, counted))
            return false;
    }
    /* take_back() may have given up halfway. */
    for (uint32_t at = 0; at < graph->instructions.count; at++)
        detour->marks[at] &= (uint8_t)~IS_LEFT;
    for (uint32_t at = 0; at < graph->instructions.count; at++) {
        if (!is_counted(detour, at))
            continue;
        detour->marks[at] |= IS_COPIED;
        if (function->moves[at].stays && !leave(detour, at, FARTHEST_STEPS))
            return false;
    }
    for (uint32_t at = 0; at < graph->instructions.count; at++) {
        EACH_COUNTED (counted, detour) {
            if (function_targets_at(function, at) & IS_OUTSIDERS_TARGET &&
                counted_holds(graph, counted, at) && !take_back(detour, counted, at))
                return false;
        }
    }
    return true;
}

/* A register serves only while the copy is never left in the middle of an entry. Nested loops take
 * different ones if they can, which spares the outer count a wait for memory. */
static struct counted_loop describe(const struct function *function, uint32_t loop, uint32_t number)
{
    const struct graph *graph = &function->graph;
    struct counted_loop counted = {loop, number, find_trip_start(graph, loop), IN_MEMORY};
    bool may_borrow = loop_is_innermost(graph, loop) || !function->has_unknown_jump;
    unsigned used = 0;
    EACH_MEMBER (block, graph, loop) {
        for (uint32_t at = graph->blocks.items[*block].first; at < graph->blocks.items[*block].end;
             at++) {
            used |= function->moves[at].registers;
            counted.may_recurse |= function->moves[at].stays;
            may_borrow &= !(function_targets_at(function, at) & IS_OUTSIDERS_TARGET);
        }
    }
    may_borrow &= !counted.may_recurse && !(used >> RSP & 1);
    for (size_t index = 0; may_borrow && index < sizeof spare_registers; index++) {
        uint8_t spare =
            spare_registers[(index + graph->loops.items[loop].depth) % sizeof spare_registers];
        if (!(used >> spare & 1) && counted.counter == IN_MEMORY)
            counted.counter = spare;
    }
    return counted;
}

bool detour_add_loop(struct detour *detour, uint32_t loop, uint32_t number)
{
    if (!detour->marks)
        detour->marks = g_new(uint8_t, detour->function->graph.instructions.count);
    struct detour before = *detour;
    uint32_t place = detour->loop_count++;
    for (; place && detour->loops[place - 1].loop > loop; place--)
        detour->loops[place] = detour->loops[place - 1];
    detour->loops[place] = describe(detour->function, loop, number);
    if (place_patches(detour))
        return true;
    *detour = before;
    place_patches(detour);
    return false;
}
