#include "analysis/structure/places.h"

#include "merger/function_names.h"

struct start {
    uint32_t line; /* 0 for a node that only includes the file */
    uint32_t node;
};

typedef VECTOR(struct start) StartVector;

static void free_starts(void *data)
{
    g_free(((StartVector *)data)->items);
    g_free(data);
}

static void add_start(struct places *places, const struct code_file *file, struct start start)
{
    if (!code_file_is_fortran(file) || !file->recorded_path)
        return;
    StartVector *starts = g_hash_table_lookup(places->nodes_by_file, file);
    if (!starts)
        g_hash_table_insert(places->nodes_by_file, (void *)file, starts = g_new0(StartVector, 1));
    *VECTOR_ADD(*starts) = start;
}

static void list_starts(struct places *places)
{
    const struct code *code = places->code;
    places->nodes_by_file = g_hash_table_new_full(NULL, NULL, NULL, free_starts);
    for (size_t at = 0; at < code->inclusions.count; at++)
        add_start(places, code->inclusions.items[at].file,
                  (struct start){0, code->inclusions.items[at].node});
    for (uint32_t at = 0; at < code->nodes.count; at++) {
        if (!node_is_call(&code->nodes.items[at]))
            add_start(places, code->nodes.items[at].file,
                      (struct start){code->nodes.items[at].first_line, at});
    }
}

void places_release(struct places *places)
{
    g_clear_pointer(&places->nodes_by_file, g_hash_table_unref);
}

static uint32_t find_in_included(const struct code *code, const StartVector *starts, uint32_t line,
                                 const char *function)
{
    uint32_t found = NO_NODE, named = NO_NODE;
    for (const struct start *start = starts->items; start < starts->items + starts->count;
         start++) {
        const struct node *node = &code->nodes.items[start->node];
        if (start->line && (line < start->line || line > node->last_line))
            continue;
        const char *unit = code->nodes.items[node->unit].name, *own = strrchr(unit, ':');
        found = start->node;
        named = function_is_named(function, own ? own + 1 : unit) ? found : named;
    }
    return named != NO_NODE ? named : found;
}

uint32_t places_find_line(struct places *places, const char *recorded_path, uint32_t line,
                          const char *function)
{
    const struct code *code = places->code;
    const struct code_file *file = g_hash_table_lookup(code->file_by_recorded_path, recorded_path);
    if (!places->nodes_by_file)
        list_starts(places);
    const StartVector *starts = file ? g_hash_table_lookup(places->nodes_by_file, file) : NULL;
    if (!starts || file->is_included)
        return starts ? find_in_included(code, starts, line, function) : NO_NODE;
    size_t count = VECTOR_COUNT_UP_TO(*starts, line, line);
    uint32_t node = count ? starts->items[count - 1].node : NO_NODE;
    while (node != NO_NODE && code->nodes.items[node].last_line < line)
        node = code->nodes.items[node].parent;
    return node;
}

uint32_t places_find_address(const struct places *places, const char *module, uint64_t address)
{
    for (size_t at = 0; at < places->code->modules.count; at++) {
        const struct code_module *own = &places->code->modules.items[at];
        size_t count = g_str_equal(own->path, module)
                           ? VECTOR_COUNT_UP_TO(own->addresses, address, address)
                           : 0;
        if (count)
            return own->addresses.items[count - 1].node;
    }
    return NO_NODE;
}

uint32_t code_loop_around(const struct code *code, uint32_t node)
{
    while (node != NO_NODE && !node_is_loop(&code->nodes.items[node]))
        node = code->nodes.items[node].parent;
    return node;
}
