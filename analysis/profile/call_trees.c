/* The sampled stacks as a tree from the outermost function, as one from the innermost, and as a
 * list. Functions of one name are one, so that a path names a node. */
#include "analysis/profile/call_pass.h"
#include "analysis/profile/contexts.h"
#include "analysis/profile/full_file.h"
#include "analysis/profile/samples.h"
#include "analysis/registry.h"
#include "formats/series.h"

enum {
    MAX_DEPTH = 512,      /* the innermost functions that are kept of a stack */
    SMALLEST_PART = 1000, /* callers with less than one in this many of all time are left out */
};

enum shape {
    TOP_DOWN,
    BOTTOM_UP,
    STACK_LIST,
};

struct node {
    const char *name;
    uint32_t first_child;
    uint32_t next_sibling;
    struct sampled_times times;
};

struct tree {
    enum shape shape;
    struct table *table;
    struct contexts contexts;
    GStringChunk *names;
    GArray *name_by_function;
    struct int_map node_by_parent_and_name;
    VECTOR(struct node) nodes; /* the first is the root */
    uint64_t stack_count;
    GString *path;
};

static const char *name_of(struct tree *tree, uint32_t context)
{
    while (tree->name_by_function->len < tree->contexts.functions.count) {
        const char *name = g_string_chunk_insert_const(
            tree->names, tree->contexts.functions.items[tree->name_by_function->len].name);
        g_array_append_val(tree->name_by_function, name);
    }
    return g_array_index(tree->name_by_function, const char *,
                         tree->contexts.nodes.items[context].function);
}

static uint32_t child_of(struct tree *tree, uint32_t parent, const char *name)
{
    struct int_map_entry *known =
        int_map_get(&tree->node_by_parent_and_name, hash_number((uintptr_t)name, parent) / 2);
    if (!known->first) {
        known->first = (int64_t)tree->nodes.count;
        struct node child = {name, 0, tree->nodes.items[parent].first_child};
        *VECTOR_ADD(tree->nodes) = child;
        tree->nodes.items[parent].first_child = (uint32_t)known->first;
    }
    return (uint32_t)known->first;
}

/* `call` is what the context's function calls. Either may be left out. */
static void add_path(struct tree *tree, uint32_t context, const char *call, enum measure measure,
                     int64_t time_ns)
{
    const char *names[MAX_DEPTH];
    size_t count = 0;
    if (call)
        names[count++] = g_string_chunk_insert_const(tree->names, call);
    for (; context && count < MAX_DEPTH; context = tree->contexts.nodes.items[context].caller)
        names[count++] = name_of(tree, context);
    sampled_times_add(&tree->nodes.items[0].times, ++tree->stack_count, false, measure, time_ns);
    for (size_t depth = 0, node = 0; depth < count; depth++) {
        node = child_of(tree, (uint32_t)node,
                        names[tree->shape == BOTTOM_UP ? depth : count - 1 - depth]);
        sampled_times_add(&tree->nodes.items[node].times, tree->stack_count, depth + 1 == count,
                          measure, time_ns);
    }
}

static void add_sample(uint32_t frame, enum measure measure, int64_t time_ns, void *data)
{
    struct tree *tree = data;
    add_path(tree, context_of_frame(&tree->contexts, frame), NULL, measure, time_ns);
}

static void add_block(const struct chosen_calls *calls, G_GNUC_UNUSED void *data)
{
    for (size_t call = calls->first; call < calls->end; call++)
        chosen_tally(calls, (int64_t)call, (uint64_t)calls->block->calls.items[call].site);
}

/* A run without samples still has its calls, with their callers. */
static void add_calls(struct tree *tree, const struct selection *selection)
{
    const struct timeline *timeline = tree->contexts.timeline;
    CLEANUP(tallies_release) struct tallies sites = {0};
    call_pass_run(&(struct call_pass){0, add_block, .sums = &sites}, timeline, selection);
    int64_t outside_ns = 0;
    for (guint index = 0; index < selection->rows->len; index++) {
        struct timeline_row row = selection_row(selection, timeline, index);
        outside_ns +=
            MAX(MIN(row.end_ns, selection->to_ns) - MAX(row.begin_ns, selection->from_ns), 0);
    }
    add_path(tree, 0, "[outside MPI]", ON_CPU, outside_ns - tallies_time(&sites));
    for (size_t index = 0; index < sites.list.count; index++) {
        const struct tally *sum = &sites.list.items[index];
        struct timeline_site site = timeline->sites[sum->key];
        uint32_t context = site.frame ? context_of_frame(&tree->contexts, site.frame) : 0;
        const char *call = sum->key ? timeline_kind_name(timeline, site.kind) : "[not recorded]";
        /* In some traces a call is its own site. */
        bool is_named =
            context && g_str_equal(context_function(&tree->contexts, context).name, call);
        add_path(tree, context, is_named ? NULL : call, ON_CPU, sum->time_ns);
    }
}

static bool has_any_sample(const struct timeline *timeline)
{
    for (uint32_t index = 0; index < timeline->row_count; index++) {
        struct timeline_row row = timeline_row(timeline, index);
        if (series_find(timeline, &row, SERIES_ON_CPU, 0).count ||
            series_find(timeline, &row, SERIES_OFF_CPU, 0).count)
            return true;
    }
    return false;
}

static int64_t whole_time(const struct node *node)
{
    return node->times.total_ns[ON_CPU] + node->times.total_ns[OFF_CPU];
}

static int compare_nodes(const void *left, const void *right)
{
    const struct node *one = *(const struct node *const *)left;
    const struct node *other = *(const struct node *const *)right;
    int order = order_of(whole_time(other), whole_time(one));
    return order ? order : strcmp(one->name, other->name);
}

static void add_stack_rows(struct tree *tree, const struct node *node)
{
    for (enum measure measure = 0; measure < MEASURES; measure++) {
        if (!node->times.self_ns[measure])
            continue;
        g_autofree char *stack =
            g_strconcat(tree->path->str, measure == OFF_CPU ? ";[off CPU]" : "", NULL);
        table_add(tree->table, value_number(VALUE_TIME, node->times.self_ns[measure]));
        table_add(tree->table, table_keep_text(tree->table, stack));
    }
}

static void add_tree_row(struct tree *tree, const struct node *node, int depth)
{
    struct table *table = tree->table;
    table_add(table, value_ratio((double)whole_time(node), (double)whole_time(tree->nodes.items)));
    if (tree->shape == TOP_DOWN) {
        table_add_sampled_times(table, &node->times);
    } else {
        table_add(table, value_number(VALUE_TIME, node->times.total_ns[ON_CPU]));
        table_add(table, value_number(VALUE_TIME, node->times.total_ns[OFF_CPU]));
    }
    table_add(table, table_keep_text(table, node->name));
    table_add(table, value_number(VALUE_ID, depth));
    table_add(table, table_keep_text(table, tree->path->str));
}

static void add_children(struct tree *tree, const struct node *parent, int depth)
{
    int64_t least_ns =
        tree->shape == BOTTOM_UP && depth ? whole_time(tree->nodes.items) / SMALLEST_PART : 0;
    g_autoptr(GPtrArray) children = g_ptr_array_new();
    for (uint32_t at = parent->first_child; at; at = tree->nodes.items[at].next_sibling) {
        if (whole_time(&tree->nodes.items[at]) >= MAX(least_ns, 1))
            g_ptr_array_add(children, &tree->nodes.items[at]);
    }
    g_ptr_array_sort(children, compare_nodes);
    size_t parent_length = tree->path->len;
    for (guint index = 0; index < children->len; index++) {
        const struct node *child = children->pdata[index];
        g_string_append_printf(tree->path, "%s%s", depth ? ";" : "", child->name);
        g_strdelimit(tree->path->str + parent_length + (depth > 0), ";", ':');
        if (tree->shape == STACK_LIST)
            add_stack_rows(tree, child);
        else
            add_tree_row(tree, child, depth);
        add_children(tree, child, depth + 1);
        g_string_truncate(tree->path, parent_length);
    }
}

static void fill(enum shape shape, struct table *table, const struct timeline *timeline,
                 const struct selection *selection)
{
    g_autoptr(GStringChunk) names = g_string_chunk_new(4096);
    g_autoptr(GArray) name_by_function = g_array_new(false, false, sizeof(const char *));
    g_autoptr(GString) path = g_string_new(NULL);
    struct tree tree = {shape, table, {timeline}, names, name_by_function, .path = path};
    *VECTOR_ADD(tree.nodes) = (struct node){0};
    if (has_any_sample(timeline)) {
        samples_visit(timeline, selection, add_sample, &tree);
        table_note_lost_samples(table, timeline, selection);
    } else {
        add_calls(&tree, selection);
        table_note_summed_calls(table, timeline, selection);
    }
    add_children(&tree, tree.nodes.items, 0);
    g_free(tree.nodes.items);
    int_map_release(&tree.node_by_parent_and_name);
    contexts_release(&tree.contexts);
}

static void fill_top_down(struct table *table, const struct timeline *timeline,
                          const struct selection *selection)
{
    fill(TOP_DOWN, table, timeline, selection);
}

static void fill_bottom_up(struct table *table, const struct timeline *timeline,
                           const struct selection *selection)
{
    fill(BOTTOM_UP, table, timeline, selection);
}

static void fill_stacks(struct table *table, const struct timeline *timeline,
                        const struct selection *selection)
{
    fill(STACK_LIST, table, timeline, selection);
}

static const struct column top_down_columns[] = {
    {"share", VALUE_RATIO, "its two totals, of all sampled time"},
    SAMPLED_TIME_COLUMNS("the function"),
    {"function", VALUE_TEXT, "each is followed by those that it calls"},
    {"depth", VALUE_ID, "how many callers it has", COLUMN_DEPTH},
    {"path", VALUE_TEXT, "those and itself from the outermost on, joined by `;`", COLUMN_PATH},
};

const struct analysis top_down_analysis = {
    "top_down",       "The call tree, estimated from samples; without any, that of MPI's calls",
    top_down_columns, G_N_ELEMENTS(top_down_columns),
    fill_top_down,
};

static const struct column bottom_up_columns[] = {
    {"share", VALUE_RATIO, "the two times, of all sampled time"},
    {"time_s", VALUE_TIME, "CPU time in the path's first function itself, when called this way"},
    {"off_cpu_s", VALUE_TIME, "the same for time asleep or waiting for input or output"},
    {"function", VALUE_TEXT, "each is followed by its callers that have 0.1% of all time"},
    {"depth", VALUE_ID, "0 for the function that ran, 1 for its caller, and so on", COLUMN_DEPTH},
    {"path", VALUE_TEXT, "the functions from the innermost on, joined by `;`", COLUMN_PATH},
};

const struct analysis bottom_up_analysis = {
    "bottom_up",       "Each function's own time by its callers, estimated from samples",
    bottom_up_columns, G_N_ELEMENTS(bottom_up_columns),
    fill_bottom_up,
};

static const struct column stack_columns[] = {
    {"time_s", VALUE_TIME, "time in the last function of the stack itself"},
    {"stack", VALUE_TEXT,
     "functions from the outermost on, joined by `;`; `[off CPU]` ends a sleep"},
};

const struct analysis stacks_analysis = {
    "stacks",      "Every sampled call stack; with --format folded, for flame graphs",
    stack_columns, G_N_ELEMENTS(stack_columns),
    fill_stacks,
};
