#include "analysis/structure/times.h"

#include "analysis/loops/hot_code.h"
#include "analysis/profile/samples.h"
#include "merger/function_names.h"

struct timing {
    struct code_times *times;
    struct places *places;
    const struct timeline *timeline;
    struct int_map node_by_step;
    struct int_map line_by_key;
    uint64_t stack_count;
};

/* A stack, on the way out from its innermost place. */
struct climb {
    int64_t time_ns;
    bool is_on_cpu;
    const char *mpi_call; /* that it is in, or NULL */
    uint32_t inner_place; /* 0 at first */
    uint32_t inner_unit;  /* the last that was passed, or NO_NODE */
};

static bool leads_to(const struct code *code, uint32_t call, uint32_t unit)
{
    EACH_EDGE (edge, &code->edges, call) {
        if (code->edges.items[edge].callee == unit)
            return true;
    }
    return false;
}

/* Among the calls on a line, the one that the stack goes on with. What the compiler itself calls
 * there, such as for a copy or an allocation, stays with the line. */
static uint32_t choose_call(const struct code *code, uint32_t holder, uint32_t line,
                            const struct climb *climb, const char *inner)
{
    uint32_t chosen = holder;
    for (uint32_t at = holder + 1; at < code->nodes.items[holder].end;
         at = code->nodes.items[at].end) {
        const struct node *node = &code->nodes.items[at];
        if (!node_is_call(node) || line < node->first_line || line > node->last_line)
            continue;
        if (leads_to(code, at, climb->inner_unit) || function_is_named(inner, node->name))
            return at;
        if (node->note ? node->is_statement || climb->inner_unit != NO_NODE
                       : node->kind == NODE_MPI && climb->mpi_call)
            chosen = at;
    }
    return chosen;
}

/* gfortran gives some calls the line of their procedure's end. */
static uint32_t find_only_call(const struct code *code, uint32_t unit, const struct climb *climb,
                               const char *inner)
{
    uint32_t found = unit, count = 0;
    for (uint32_t at = unit + 1; at < code->nodes.items[unit].end; at++) {
        const struct node *node = &code->nodes.items[at];
        bool fits =
            node->unit == unit && node_is_call(node) &&
            (node->kind == NODE_MPI
                 ? climb->inner_unit == NO_NODE && !g_strcmp0(node->name, climb->mpi_call)
                 : leads_to(code, at, climb->inner_unit) || function_is_named(inner, node->name));
        found = fits ? at : found;
        count += fits;
    }
    return count == 1 ? found : unit;
}

static uint32_t node_of_place(struct timing *timing, uint32_t index, const struct climb *climb,
                              uint64_t address)
{
    const struct timeline *timeline = timing->timeline;
    const struct code *code = timing->places->code;
    uint64_t key[] = {index, climb->inner_place, climb->inner_unit, (uintptr_t)climb->mpi_call,
                      address};
    struct int_map_entry *known =
        int_map_get(&timing->node_by_step, hash_bytes(key, sizeof key, 0) / 2);
    if (known->second++)
        return (uint32_t)known->first;
    struct timeline_place place = timeline_place(timeline, index);
    const char *inner =
        timeline_text(timeline, timeline_place(timeline, climb->inner_place).function);
    uint32_t node = places_find_line(timing->places, timeline_text(timeline, place.file),
                                     place.line, timeline_text(timeline, place.function));
    if (node == NO_NODE)
        node = places_find_address(timing->places, timeline_text(timeline, place.module), address);
    else if (climb->inner_place && node_is_procedure(&code->nodes.items[node]) &&
             place.line == code->nodes.items[node].last_line)
        node = find_only_call(code, node, climb, inner);
    else if (climb->inner_place)
        node = choose_call(code, node, place.line, climb, inner);
    /* What a compiler writes for a derived type has its module's lines, and no call leads there. */
    if (node != NO_NODE && code->nodes.items[node].kind == NODE_CALL &&
        climb->inner_unit != NO_NODE && climb->inner_unit != code->nodes.items[node].unit &&
        node_is_procedure(&code->nodes.items[climb->inner_unit]))
        *VECTOR_ADD(timing->times->seen_edges) = (struct edge){node, climb->inner_unit};
    known->first = node;
    return node;
}

static void add_time(const struct timing *timing, struct code_time *time, const struct climb *climb,
                     bool is_own)
{
    time->self_ns += is_own && climb->is_on_cpu ? climb->time_ns : 0;
    if (time->last_stack == timing->stack_count)
        return;
    time->total_ns += climb->time_ns;
    time->mpi_ns += climb->mpi_call ? climb->time_ns : 0;
    time->last_stack = timing->stack_count;
}

static void add_to_nodes(const struct timing *timing, uint32_t node, const struct climb *climb)
{
    const struct node *nodes = timing->places->code->nodes.items;
    bool is_innermost = !climb->inner_place, is_own = is_innermost;
    for (; !node_is_unit(&nodes[node]); node = nodes[node].parent) {
        add_time(timing, &timing->times->by_node[node], climb, is_own);
        is_own &= !node_is_loop(&nodes[node]);
    }
    add_time(timing, &timing->times->by_node[node], climb, is_innermost);
    while ((node = nodes[node].parent) != NO_NODE) {
        if (!node_is_procedure(&nodes[node]))
            add_time(timing, &timing->times->by_node[node], climb, is_innermost);
    }
}

static void add_to_line(struct timing *timing, struct timeline_place place, uint32_t node,
                        const struct climb *climb)
{
    const struct code *code = timing->places->code;
    const struct code_file *file = g_hash_table_lookup(code->file_by_recorded_path,
                                                       timeline_text(timing->timeline, place.file));
    if (!file || !place.line)
        return;
    uint64_t key[] = {(uintptr_t)file, place.line, code->nodes.items[node].unit};
    struct int_map_entry *known =
        int_map_get(&timing->line_by_key, hash_bytes(key, sizeof key, 0) / 2);
    if (!known->first) {
        *VECTOR_ADD(timing->times->lines) = (struct timed_line){file, place.line, node};
        known->first = (int64_t)timing->times->lines.count;
    }
    struct timed_line *line = &timing->times->lines.items[known->first - 1];
    line->node = node_is_call(&code->nodes.items[node]) ? line->node : MAX(line->node, node);
    add_time(timing, &line->time, climb, !climb->inner_place);
}

static void add_stack(uint32_t frame, enum measure measure, int64_t time_ns, void *data)
{
    struct timing *timing = data;
    const struct timeline *timeline = timing->timeline;
    struct climb climb = {time_ns, measure == ON_CPU, .inner_unit = NO_NODE};
    timing->stack_count++;
    for (; frame; frame = timeline_frame(timeline, frame).caller) {
        uint32_t index = timeline_frame(timeline, frame).place;
        uint64_t address = place_address(timeline_place(timeline, index));
        while (index) {
            struct timeline_place place = timeline_place(timeline, index);
            uint32_t node = node_of_place(timing, index, &climb, address);
            if (node != NO_NODE) {
                add_to_nodes(timing, node, &climb);
                add_to_line(timing, place, node, &climb);
                climb.inner_unit = timing->places->code->nodes.items[node].unit;
            }
            const char *function = timeline_text(timeline, place.function);
            climb.mpi_call = g_str_has_prefix(function, "MPI_") ? function : climb.mpi_call;
            climb.inner_place = index;
            index = place.inlined_into;
        }
    }
    timing->times->all_ns += climb.inner_unit == NO_NODE ? 0 : time_ns;
}

void code_times_make(struct code_times *times, struct places *places,
                     const struct timeline *timeline, const struct selection *selection)
{
    struct timing timing = {times, places, timeline};
    times->by_node = g_new0(struct code_time, places->code->nodes.count + 1);
    samples_visit(timeline, selection, add_stack, &timing);
    int_map_release(&timing.node_by_step);
    int_map_release(&timing.line_by_key);
}

void code_times_release(struct code_times *times)
{
    g_free(times->by_node);
    g_free(times->lines.items);
    g_free(times->seen_edges.items);
}
