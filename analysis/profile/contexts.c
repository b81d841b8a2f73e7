#include "analysis/profile/contexts.h"

#include "analysis/profile/sites.h"
static const char *const system_prefixes[] = {
    "libc.",   "libc-",       "libm.",   "libm-",       "libmvec",   "ld-",     "linux-vdso",
    "[vdso]",  "libpthread",  "librt",   "libdl",       "libstdc++", "libc++",  "libgcc_s",
    "libmpi",  "libopen-pal", "mca_",    "libgfortran", "libtrace",  "libgomp", "libomp",
    "libiomp", "libasan",     "libtsan", "libubsan",    "vgpreload", NULL,
};

static const char *const openmp_prefixes[] = {"libgomp", "libomp", "libiomp", NULL};

static bool has_any_prefix(const char *text, const char *const *prefixes)
{
    while (*prefixes && !g_str_has_prefix(text, *prefixes))
        prefixes++;
    return *prefixes;
}

static void start(struct contexts *contexts)
{
    const struct timeline *timeline = contexts->timeline;
    *VECTOR_ADD(contexts->nodes) = (struct context){0};
    contexts->texts = g_string_chunk_new(4096);
    contexts->call_names = g_hash_table_new(g_str_hash, g_str_equal);
    for (uint32_t kind = KIND_FIRST_CALL; kind < timeline->kind_count; kind++)
        g_hash_table_add(contexts->call_names, (char *)timeline_kind_name(timeline, kind));
}

void contexts_release(struct contexts *contexts)
{
    g_free(contexts->functions.items);
    g_free(contexts->nodes.items);
    int_map_release(&contexts->function_by_texts);
    int_map_release(&contexts->node_by_caller_and_function);
    int_map_release(&contexts->node_by_frame);
    g_clear_pointer(&contexts->call_names, g_hash_table_unref);
    g_clear_pointer(&contexts->texts, g_string_chunk_free);
}

static struct code_function describe(struct contexts *contexts, const struct timeline_place *place)
{
    const char *name = timeline_text(contexts->timeline, place->function);
    const char *module = timeline_text(contexts->timeline, place->module);
    g_autofree char *file = g_path_get_basename(module);
    g_autofree char *stand_in = *name ? NULL : place_title(contexts->timeline, place);
    return (struct code_function){
        *name ? name : g_string_chunk_insert_const(contexts->texts, stand_in),
        *module ? g_string_chunk_insert_const(contexts->texts, file) : "",
        g_hash_table_contains(contexts->call_names, name) || has_any_prefix(file, openmp_prefixes),
        has_any_prefix(file, system_prefixes) || (!*name && !*module),
    };
}

static uint32_t child_of(struct contexts *contexts, uint32_t caller, uint32_t place_index)
{
    struct timeline_place place = timeline_place(contexts->timeline, place_index);
    if (place.inlined_into)
        caller = child_of(contexts, caller, place.inlined_into);
    struct int_map_entry *known =
        int_map_get(&contexts->function_by_texts, (uint64_t)place.function << 32 | place.module);
    if (!known->first) {
        *VECTOR_ADD(contexts->functions) = describe(contexts, &place);
        known->first = (int64_t)contexts->functions.count;
    }
    uint32_t function = (uint32_t)known->first - 1;
    known = int_map_get(&contexts->node_by_caller_and_function, (uint64_t)caller << 32 | function);
    if (!known->first) {
        known->first = (int64_t)contexts->nodes.count;
        *VECTOR_ADD(contexts->nodes) = (struct context){function, caller};
    }
    return (uint32_t)known->first;
}

uint32_t context_of_frame(struct contexts *contexts, uint32_t frame)
{
    if (!contexts->nodes.count)
        start(contexts);
    VECTOR(uint32_t) unknown = {0};
    const struct int_map_entry *known;
    while (!(known = int_map_find(&contexts->node_by_frame, frame))) {
        *VECTOR_ADD(unknown) = frame;
        if (!(frame = timeline_frame(contexts->timeline, frame).caller))
            break;
    }
    uint32_t node = known ? (uint32_t)known->first : 0;
    while (unknown.count) {
        frame = unknown.items[--unknown.count];
        node = child_of(contexts, node, timeline_frame(contexts->timeline, frame).place);
        int_map_get(&contexts->node_by_frame, frame)->first = node;
    }
    g_free(unknown.items);
    return node;
}

uint32_t context_depth_of_own_code(const struct contexts *contexts, uint32_t node)
{
    uint32_t depth = 0;
    for (; node && context_function(contexts, node).is_system; depth++)
        node = contexts->nodes.items[node].caller;
    return node ? depth : 0;
}

uint32_t context_caller(const struct contexts *contexts, uint32_t node, uint32_t depth)
{
    for (; depth && contexts->nodes.items[node].caller; depth--)
        node = contexts->nodes.items[node].caller;
    return node;
}

struct timeline_place frame_caller_place(const struct timeline *timeline, uint32_t frame,
                                         uint32_t depth)
{
    struct timeline_frame record = timeline_frame(timeline, frame);
    struct timeline_place place = timeline_place(timeline, record.place);
    for (; depth && (place.inlined_into || record.caller); depth--) {
        if (!place.inlined_into)
            record = timeline_frame(timeline, record.caller);
        place = timeline_place(timeline, place.inlined_into ? place.inlined_into : record.place);
    }
    return place;
}

void context_append_stack(const struct contexts *contexts, uint32_t node, const char *between,
                          GString *text)
{
    size_t start_at = text->len;
    for (; node; node = contexts->nodes.items[node].caller) {
        if (text->len > start_at)
            g_string_insert(text, (gssize)start_at, between);
        g_string_insert(text, (gssize)start_at, context_function(contexts, node).name);
    }
}
