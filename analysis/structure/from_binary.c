#include "analysis/structure/from_binary.h"

#include "analysis/code/callees.h"
#include "analysis/code/inputs.h"
#include "analysis/code/sources.h"
#include "analysis/loops/hot_code.h"
#include "analysis/table/table.h"
#include "merger/function_names.h"

#include <inttypes.h>

/* A loop or a call of the current function. All machine loops of one source loop share one. */
struct item {
    struct node node; /* whose parent is an item */
    uint32_t scope;
    uint32_t line; /* as its parent sees it */
    uint32_t placed;
    uint64_t target;
};

struct reading {
    struct code *code;
    const struct binary *binary;
    struct decoder decoder;
    struct code_reader reader;
    struct sources sources;
    struct graph graph;
    struct code_module module;
    uint32_t *node_by_routine; /* plus 1; NO_NODE while it waits */
    VECTOR(const struct routine *) waiting;
    EdgeVector calls; /* to routines */

    VECTOR(struct item) items;
    struct int_map item_by_key;
    EdgeVector order; /* from an item to those in it */
};

static void await_routine(struct reading *work, const struct routine *routine)
{
    uint32_t *node =
        routine ? &work->node_by_routine[routine - work->binary->routines.items] : NULL;
    if (node && !*node && g_strcmp0(routine->symbol, "_start") != 0) {
        *node = NO_NODE;
        *VECTOR_ADD(work->waiting) = routine;
    }
}

static const struct code_file *file_of(struct reading *work, const char *as_written)
{
    g_autofree char *path = sources_path(&work->sources, as_written);
    return path ? files_match(work->code, path) : NULL;
}

/* Takes over the text. */
static const char *keep(struct reading *work, char *text)
{
    g_autofree char *printable = printable_text(text, -1);
    g_free(text);
    return arena_join(&work->code->arena, printable, NULL);
}

/* The words and the name, without the arguments of its templates and its own. */
static const char *label(struct reading *work, const char *words, const char *name)
{
    g_autoptr(GString) text = g_string_new(words);
    for (int depth = 0; *name; name++) {
        bool is_operator = !depth && (g_str_has_suffix(text->str, "operator") ||
                                      g_str_has_suffix(text->str, "operator<"));
        depth -= depth && (*name == '>' || *name == ')');
        if (!depth)
            g_string_append_c(text, *name);
        depth += (*name == '<' && !is_operator) ||
                 (*name == '(' && !g_str_has_prefix(name, "(anonymous"));
    }
    return keep(work, g_strdup(text->str));
}

/* Gives the item that has the key, and says whether it is new. */
static bool find_item(struct reading *work, uint64_t key[4], uint32_t *item)
{
    struct int_map_entry *known =
        int_map_get(&work->item_by_key, hash_bytes(key, 4 * sizeof *key, 0) / 2);
    bool is_new = !known->first;
    known->first = is_new ? (int64_t)work->items.count : known->first;
    *item = (uint32_t)known->first;
    return is_new;
}

static uint32_t add_loop(struct reading *work, uint32_t loop, uint32_t parent)
{
    struct loop_source source = sources_of_loop(&work->sources, &work->graph, loop);
    uint64_t address = block_address(&work->graph, work->graph.loops.items[loop].header);
    const struct code_file *file = file_of(work, source.file);
    uint32_t item;
    if (find_item(
            work,
            (uint64_t[]){parent, (uintptr_t)file, file ? source.first_line : address, source.scope},
            &item)) {
        g_autofree char *inlined =
            source.scope ? sources_scope_name(&work->sources, source.scope) : NULL;
        const char *text = inlined ? label(work, "loop of ", inlined)
                           : file  ? "loop"
                                   : keep(work, g_strdup_printf("loop at 0x%" PRIx64, address));
        uint32_t header = work->graph.blocks.items[work->graph.loops.items[loop].header].first;
        uint32_t outer_scope = work->items.items[parent].scope;
        uint32_t line = source.scope == outer_scope
                            ? source.first_line
                            : sources_line_in(&work->sources, header, outer_scope).line;
        *VECTOR_ADD(work->items) =
            (struct item){{NODE_MACHINE_LOOP, parent, file ? source.first_line : 0, 0, file, text},
                          source.scope,
                          line};
    }
    work->items.items[item].node.last_line =
        MAX(work->items.items[item].node.last_line, file ? source.last_line : 0);
    return item;
}

/* 0 if it is no call. A jump out of the function is one. */
static uint32_t add_call(struct reading *work, uint32_t at, uint32_t parent)
{
    const struct instruction *call = &work->graph.instructions.items[at];
    const struct routine *own = work->graph.routine;
    bool leaves = call->flow == FLOW_JUMP && call->target != NO_ADDRESS &&
                  (call->target < own->address || call->target >= own->end);
    const char *symbol =
        call->flow == FLOW_CALL || leaves ? callee_symbol(&work->reader, call) : NULL;
    if (leaves ? !symbol || strstr(symbol, ".cold") : call->flow != FLOW_CALL)
        return 0;
    struct source_line seen = sources_line_in(&work->sources, at, work->items.items[parent].scope);
    seen = seen.line ? seen : sources_line_in(&work->sources, at, 0);
    const struct code_file *file = seen.line ? file_of(work, seen.file) : NULL;
    uint32_t item;
    if (find_item(
            work,
            (uint64_t[]){~parent, (uintptr_t)file, seen.line, call->target ^ (uintptr_t)symbol},
            &item)) {
        struct node node = {
            NODE_CALL, parent,
            seen.line, seen.line,
            file,      .note = symbol || call->target != NO_ADDRESS ? NOT_FOUND : "indirect"};
        node_name_call(&node,
                       symbol ? keep(work, readable_name(symbol))
                       : call->target == NO_ADDRESS
                           ? "through a pointer"
                           : keep(work, name_by_address(work->binary->name, call->target)),
                       &work->code->arena);
        node.text = node.kind == NODE_MPI ? node.name : label(work, "call ", node.name);
        *VECTOR_ADD(work->items) = (struct item){node, .line = seen.line, .target = call->target};
    }
    return item;
}

static int compare_lines(const void *left, const void *right, void *data)
{
    const struct edge *one = left, *other = right;
    const struct item *items = data;
    int64_t keys[][2] = {{one->call, other->call},
                         {items[one->callee].line, items[other->callee].line}};
    return compare_keys(keys, G_N_ELEMENTS(keys));
}

static void place_item(struct reading *work, uint32_t index, uint32_t parent, bool follows_calls)
{
    struct item *item = &work->items.items[index];
    struct node *node = VECTOR_ADD(work->code->nodes);
    *node = item->node;
    node->parent = parent;
    item->placed = (uint32_t)work->code->nodes.count - 1;
    const struct region *region =
        node->kind == NODE_CALL ? binary_region(work->binary, item->target) : NULL;
    const struct routine *callee =
        region && !region->has_stubs ? binary_routine(work->binary, item->target) : NULL;
    if (callee)
        *VECTOR_ADD(work->calls) =
            (struct edge){item->placed, (uint32_t)(callee - work->binary->routines.items)};
    if (follows_calls)
        await_routine(work, callee);
    EACH_EDGE (edge, &work->order, index)
        place_item(work, work->order.items[edge].callee, item->placed, follows_calls);
}

static struct node function_node(struct reading *work, const struct code_file *file)
{
    const char *symbol = work->graph.routine->symbol;
    char *described =
        symbol && strstr(symbol, ".cold") ? NULL : sources_scope_name(&work->sources, 0);
    const char *name =
        keep(work, described ? described : routine_name(work->binary, work->graph.routine));
    struct node node = {g_str_equal(name, "main") ? NODE_PROGRAM : NODE_FUNCTION, NO_NODE,
                        .file = file, label(work, "", name), name};
    struct source_line first = sources_line_in(&work->sources, 0, 0);
    node.first_line = node.last_line = file ? first.line : 0;
    for (uint32_t at = 0; file && at < work->graph.instructions.count; at++) {
        struct source_line seen = sources_line_in(&work->sources, at, 0);
        node.last_line = seen.file == first.file ? MAX(node.last_line, seen.line) : node.last_line;
    }
    return node;
}

static void add_address(struct reading *work, uint64_t address, uint32_t node)
{
    *VECTOR_ADD(work->module.addresses) = (struct code_address){address, node};
}

static void add_routine(struct reading *work, const struct routine *routine)
{
    struct graph *graph = &work->graph;
    bool is_whole = graph_build(graph, &work->reader, routine);
    if (!graph->instructions.count)
        return;
    sources_read(&work->sources, graph);
    const struct code_file *file = file_of(work, sources_line_in(&work->sources, 0, 0).file);
    if (code_file_is_fortran(file))
        return;
    work->items.count = work->order.count = 0;
    int_map_clear(&work->item_by_key);
    struct node function = function_node(work, file);
    *VECTOR_ADD(work->items) = (struct item){function};
    g_autofree uint32_t *item_by_loop = g_new(uint32_t, graph->loops.count + 1);
    for (uint32_t loop = 0; loop < graph->loops.count; loop++) {
        uint32_t outer = graph->loops.items[loop].parent;
        item_by_loop[loop] = add_loop(work, loop, outer == NOWHERE ? 0 : item_by_loop[outer]);
    }
    size_t first_address = work->module.addresses.count;
    add_address(work, routine->address, 0);
    for (const struct block *block = graph->blocks.items;
         is_whole && block < graph->blocks.items + graph->blocks.count; block++) {
        uint32_t around = block->loop == NOWHERE ? 0 : item_by_loop[block->loop];
        for (uint32_t at = block->first; at < block->end; at++) {
            uint32_t call = add_call(work, at, around), item = call ? call : around;
            if (item != work->module.addresses.items[work->module.addresses.count - 1].node)
                add_address(work, graph->instructions.items[at].address, item);
        }
    }
    for (uint32_t item = 1; item < work->items.count; item++)
        *VECTOR_ADD(work->order) = (struct edge){work->items.items[item].node.parent, item};
    g_qsort_with_data(work->order.items, (int)work->order.count, sizeof(struct edge), compare_lines,
                      work->items.items);
    place_item(work, 0, NO_NODE, file);
    work->node_by_routine[routine - work->binary->routines.items] = work->items.items[0].placed + 1;
    for (size_t at = first_address; at < work->module.addresses.count; at++)
        work->module.addresses.items[at].node =
            work->items.items[work->module.addresses.items[at].node].placed;
    add_address(work, routine->end, NO_NODE);
}

/* One function's end gives way to the next one's start. */
static int compare_addresses(const void *left, const void *right, G_GNUC_UNUSED void *data)
{
    const struct code_address *one = left, *other = right;
    return one->address != other->address ? (one->address > other->address ? 1 : -1)
                                          : order_of(one->node != NO_NODE, other->node != NO_NODE);
}

static void release_reading(struct reading *work)
{
    decoder_release(&work->decoder);
    int_map_release(&work->reader.endings);
    int_map_release(&work->item_by_key);
    sources_release(&work->sources);
    graph_release(&work->graph);
    g_free(work->node_by_routine);
    g_free(work->waiting.items);
    g_free(work->calls.items);
    g_free(work->items.items);
    g_free(work->order.items);
}

/* With no `addresses`, all routines. */
static bool add_binary(struct code *code, const struct binary *binary, const char *path,
                       const GArray *addresses, GError **error)
{
    CLEANUP(release_reading)
    struct reading work = {code, binary, .reader = {binary, &work.decoder}, {binary}};
    if (!decoder_start(&work.decoder, binary->machine, 128, error))
        return false;
    work.module.path = arena_join(&code->arena, path, NULL);
    work.node_by_routine = g_new0(uint32_t, binary->routines.count + 1);
    for (size_t at = 0; at < (addresses ? addresses->len : binary->routines.count); at++)
        await_routine(&work, addresses
                                 ? binary_routine(binary, g_array_index(addresses, uint64_t, at))
                                 : &binary->routines.items[at]);
    for (size_t at = 0; at < work.waiting.count; at++)
        add_routine(&work, work.waiting.items[at]);
    for (size_t at = 0; at < work.calls.count; at++) {
        uint32_t call = work.calls.items[at].call,
                 callee = work.node_by_routine[work.calls.items[at].callee];
        if (callee && callee != NO_NODE) {
            *VECTOR_ADD(code->edges) = (struct edge){call, callee - 1};
            code->nodes.items[call].note = NULL;
        }
    }
    g_qsort_with_data(work.module.addresses.items, (int)work.module.addresses.count,
                      sizeof(struct code_address), compare_addresses, NULL);
    *VECTOR_ADD(code->modules) = work.module;
    return true;
}

static void add_lacking_callees(GArray *addresses, const struct code *code,
                                const struct binary *binary)
{
    CLEANUP(int_map_release) struct int_map lacking = {0};
    for (size_t at = 0; at < code->nodes.count; at++) {
        if (code->nodes.items[at].note == NOT_FOUND &&
            code_file_is_fortran(code->nodes.items[at].file))
            int_map_get(&lacking, link_key(code->nodes.items[at].name));
    }
    for (size_t at = 0; lacking.count && at < binary->symbols.count; at++) {
        const struct routine *routine = &binary->symbols.items[at];
        if (routine->symbol && int_map_find(&lacking, link_key(routine->symbol)))
            g_array_append_val(addresses, routine->address);
    }
}

bool binary_add_used(struct code *code, const struct timeline *timeline,
                     const struct used_module *module, GError **error)
{
    g_autoptr(GArray) addresses = g_array_new(false, false, sizeof(uint64_t));
    for (size_t at = 0; at < module->places.count; at++) {
        struct timeline_place place = timeline_place(timeline, module->places.items[at]);
        uint64_t address = place_address(place);
        if (place.module_offset &&
            !code_file_is_fortran(g_hash_table_lookup(code->file_by_recorded_path,
                                                      timeline_text(timeline, place.file))))
            g_array_append_val(addresses, address);
    }
    CLEANUP(binary_release) struct binary binary = {0};
    GError **if_sampled = addresses->len ? error : NULL;
    if (!module_file_open_recorded(&binary.file, module->path, module->build_id,
                                   timeline->header.start_unix_ns, if_sampled) ||
        !binary_read(&binary, module->path, if_sampled))
        return !addresses->len;
    add_lacking_callees(addresses, code, &binary);
    return !addresses->len || add_binary(code, &binary, module->path, addresses, error);
}

static bool visit_whole(struct binary *binary, void *data, GError **error)
{
    return add_binary(data, binary, binary->name, NULL, error);
}

bool binary_add_whole(struct code *code, const char *path, GError **error)
{
    return inputs_visit(path, visit_whole, code, error);
}
