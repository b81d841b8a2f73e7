#include "analysis/structure/code.h"

#include "analysis/fortran/fortran.h"
#include "analysis/table/table.h"
#include "formats/error.h"

const char *const node_kind_names[NODE_KINDS] = {
    "module", "submodule", "block_data", "program", "subroutine", "function", "procedure",
    "do",     "while",     "concurrent", "forall",  "array",      "loop",     "branch",
    "block",  "openmp",    "entry",      "call",    "mpi",
};

const char *const fault_level_names[] = {"note", "warning", "error"};
const char NOT_FOUND[] = "not found";

void code_start(struct code *code)
{
    *code = (struct code){
        .file_by_path = g_hash_table_new(g_str_hash, g_str_equal),
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref),
    };
}

struct code_file *code_file_at(struct code *code, const char *path)
{
    struct code_file *file = g_hash_table_lookup(code->file_by_path, path);
    if (file)
        return file;
    file = *VECTOR_ADD(code->files) = ARENA_NEW(&code->arena, struct code_file);
    file->path = arena_copy(&code->arena, path, strlen(path));
    g_hash_table_insert(code->file_by_path, file->path, file);
    return file;
}

void code_add_fault(struct code *code, enum fault_level level, const struct code_file *file,
                    const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *raw = g_strdup_vprintf(format, arguments), *message = printable_text(raw, -1);
    va_end(arguments);
    *VECTOR_ADD(code->faults) =
        (struct fault){level, 0, file, arena_join(&code->arena, message, NULL)};
}

static char *listed_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return g_ascii_strdown(slash ? slash + 1 : path, -1);
}

const GPtrArray *code_paths_like(const struct code *code, const char *path)
{
    g_autofree char *name = listed_name(path);
    return g_hash_table_lookup(code->paths_by_name, name);
}

void code_list_path(struct code *code, const char *path)
{
    GPtrArray *paths = (GPtrArray *)code_paths_like(code, path);
    if (!paths)
        g_hash_table_insert(code->paths_by_name, listed_name(path), paths = g_ptr_array_new());
    g_ptr_array_add(paths, arena_copy(&code->arena, path, strlen(path)));
}

void node_name_call(struct node *node, const char *name, struct arena *arena)
{
    const char *own = name + (g_ascii_tolower(*name) == 'p');
    bool is_mpi = g_ascii_strncasecmp(own, "mpi_", 4) == 0 && own[4];
    node->kind = is_mpi ? NODE_MPI : NODE_CALL;
    node->name = name;
    if (is_mpi) {
        char *spelt = arena_copy(arena, own, strlen(own));
        for (size_t at = 0; spelt[at]; at++)
            spelt[at] = at <= 4 ? g_ascii_toupper(spelt[at]) : g_ascii_tolower(spelt[at]);
        node->name = spelt;
        node->note = NULL;
    }
}

static int compare_edges(const void *left, const void *right)
{
    const struct edge *one = left, *other = right;
    return compare_keys((int64_t[][2]){{one->call, other->call}, {one->callee, other->callee}}, 2);
}

void edges_sort(EdgeVector *edges)
{
    if (!edges->count)
        return;
    qsort(edges->items, edges->count, sizeof *edges->items, compare_edges);
    size_t kept = 1;
    for (size_t at = 1; at < edges->count; at++) {
        if (compare_edges(&edges->items[at], &edges->items[kept - 1]))
            edges->items[kept++] = edges->items[at];
    }
    edges->count = kept;
}

uint64_t link_key(const char *name)
{
    g_autofree char *plain = g_ascii_strdown(name, -1);
    size_t length = strlen(plain);
    return hash_bytes(plain, length - (length > 1 && plain[length - 1] == '_'), 0) / 2;
}

static void link_by_name(struct code *code)
{
    CLEANUP(int_map_release) struct int_map procedures = {0};
    for (uint32_t at = 0; at < code->nodes.count; at++) {
        const struct node *node = &code->nodes.items[at];
        if (node_is_procedure(node) && node->kind != NODE_PROGRAM)
            int_map_get(&procedures, link_key(node->name))->first = at;
    }
    for (uint32_t at = 0; at < code->nodes.count; at++) {
        struct node *node = &code->nodes.items[at];
        const struct int_map_entry *callee = node->kind == NODE_CALL && node->note == NOT_FOUND
                                                 ? int_map_find(&procedures, link_key(node->name))
                                                 : NULL;
        if (callee) {
            *VECTOR_ADD(code->edges) = (struct edge){at, (uint32_t)callee->first};
            node->note = NULL;
        }
    }
}

static void mark_mpi(struct code *code)
{
    struct node *nodes = code->nodes.items;
    EdgeVector callers = {0};
    VECTOR(uint32_t) pending = {0};
    for (size_t at = 0; at < code->edges.count; at++)
        *VECTOR_ADD(callers) =
            (struct edge){code->edges.items[at].callee, code->edges.items[at].call};
    edges_sort(&callers);
    for (uint32_t at = 0; at < code->nodes.count; at++) {
        if (nodes[at].kind == NODE_MPI)
            *VECTOR_ADD(pending) = at;
    }
    while (pending.count) {
        uint32_t at = pending.items[--pending.count];
        if (nodes[at].reaches_mpi)
            continue;
        nodes[at].reaches_mpi = true;
        if (!node_is_unit(&nodes[at]))
            *VECTOR_ADD(pending) = nodes[at].parent;
        EACH_EDGE (edge, &callers, at)
            *VECTOR_ADD(pending) = callers.items[edge].callee;
    }
    g_free(callers.items);
    g_free(pending.items);
}

void code_finish(struct code *code)
{
    struct node *nodes = code->nodes.items;
    for (uint32_t at = 0; at < code->nodes.count; at++) {
        nodes[at].end = at + 1;
        nodes[at].unit = node_is_unit(&nodes[at]) ? at : nodes[nodes[at].parent].unit;
    }
    for (size_t at = code->nodes.count; at--;) {
        if (nodes[at].parent != NO_NODE)
            nodes[nodes[at].parent].end = MAX(nodes[nodes[at].parent].end, nodes[at].end);
    }
    if (code->modules.count)
        link_by_name(code);
    edges_sort(&code->edges);
    mark_mpi(code);
}

void code_release(struct code *code)
{
    for (size_t at = 0; at < code->modules.count; at++)
        g_free(code->modules.items[at].addresses.items);
    g_free(code->modules.items);
    g_free(code->files.items);
    g_free(code->nodes.items);
    g_free(code->edges.items);
    g_free(code->faults.items);
    g_free(code->inclusions.items);
    g_clear_pointer(&code->file_by_path, g_hash_table_unref);
    g_clear_pointer(&code->file_by_recorded_path, g_hash_table_unref);
    g_clear_pointer(&code->paths_by_name, g_hash_table_unref);
    fortran_free(code->fortran);
    arena_release(&code->arena);
    *code = (struct code){0};
}
