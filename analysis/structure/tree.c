/* The table `source_tree`. */
#include "analysis/structure/homes.h"

static const char ELSEWHERE[] = "shown elsewhere";

struct entry {
    uint32_t node;
    uint32_t depth;
    const char *note;
    bool has_times;
    bool is_kept;
};

struct tree {
    struct source_rows rows;
    struct homes homes;
    bool *is_open; /* by node: the procedures on the way down */
    VECTOR(struct entry) entries;
};

static void add_node(struct tree *tree, uint32_t index, uint32_t depth);

static bool goes_by_name(const struct node *callee, const char *name)
{
    size_t length = strlen(callee->name), own = strlen(name);
    return g_str_has_suffix(callee->name, name) &&
           (length == own || callee->name[length - own - 1] == ':');
}

static void add_callees(struct tree *tree, uint32_t call, uint32_t depth)
{
    const struct node *nodes = tree->rows.code->nodes.items;
    size_t own = tree->entries.count - 1;
    EACH_EDGE (edge, &tree->homes.edges, call) {
        uint32_t callee = tree->homes.edges.items[edge].callee;
        const char *note = tree->is_open[callee] ? "recursive" : ELSEWHERE;
        if (tree->entries.items[own].note == NOT_FOUND)
            tree->entries.items[own].note = NULL;
        if (tree->homes.by_node[callee] == call)
            add_node(tree, callee, depth + 1);
        else if (goes_by_name(&nodes[callee], nodes[call].name))
            tree->entries.items[own].note = note;
        else
            *VECTOR_ADD(tree->entries) = (struct entry){callee, depth + 1, note};
    }
}

static void add_node(struct tree *tree, uint32_t index, uint32_t depth)
{
    const struct node *nodes = tree->rows.code->nodes.items, *node = &nodes[index];
    *VECTOR_ADD(tree->entries) = (struct entry){index, depth, node->note, true};
    tree->is_open[index] = true;
    if (node_is_call(node))
        add_callees(tree, index, depth);
    for (uint32_t inner = index + 1; inner < node->end; inner = nodes[inner].end) {
        bool is_member = node_is_unit(node) && !node_is_procedure(node);
        if (!node_is_unit(&nodes[inner]) ||
            (is_member && tree->homes.by_node[inner] == HOME_ON_TOP))
            add_node(tree, inner, depth + 1);
        else if (is_member)
            *VECTOR_ADD(tree->entries) = (struct entry){inner, depth + 1, ELSEWHERE, true};
    }
    tree->is_open[index] = false;
}

/* Main programs, then by time; and otherwise as they were read. */
static int compare_tops(const void *left, const void *right, void *data)
{
    const struct source_rows *rows = data;
    uint32_t one = *(const uint32_t *)left, other = *(const uint32_t *)right;
    int64_t one_ns = rows_time(rows, one).total_ns, other_ns = rows_time(rows, other).total_ns;
    int64_t keys[][2] = {
        {!one_ns, !other_ns},
        {rows->code->nodes.items[one].kind != NODE_PROGRAM,
         rows->code->nodes.items[other].kind != NODE_PROGRAM},
        {other_ns, one_ns},
    };
    return compare_keys(keys, G_N_ELEMENTS(keys));
}

static void add_tops(struct tree *tree)
{
    const struct code *code = tree->rows.code;
    g_autoptr(GArray) tops = g_array_new(false, false, sizeof(uint32_t));
    for (uint32_t at = 0; at < code->nodes.count; at++) {
        const struct node *node = &code->nodes.items[at];
        bool is_in_module = !tree->rows.options->procedure && node->parent != NO_NODE &&
                            !node_is_procedure(&code->nodes.items[node->parent]);
        if (node_is_procedure(node) ? tree->homes.by_node[at] == HOME_ON_TOP && !is_in_module
                                    : node_is_unit(node) && rows_want_unit(&tree->rows, at))
            g_array_append_val(tops, at);
    }
    g_array_sort_with_data(tops, compare_tops, &tree->rows);
    for (guint at = 0; at < tops->len; at++)
        add_node(tree, g_array_index(tops, uint32_t, at), 0);
}

/* What is wanted stays, with all above it. */
static void choose_entries(struct tree *tree)
{
    const struct source_rows *rows = &tree->rows;
    uint32_t needed_above = 0;
    for (size_t at = tree->entries.count; at--;) {
        struct entry *entry = &tree->entries.items[at];
        entry->is_kept =
            entry->depth < needed_above ||
            (rows_want_text(rows, rows->code->nodes.items[entry->node].text) &&
             rows_want_time(rows, entry->has_times ? rows_time(rows, entry->node).total_ns : 0));
        needed_above = entry->is_kept ? entry->depth : needed_above;
        entry->is_kept &=
            rows->options->depth <= 0 || entry->depth < (uint32_t)rows->options->depth;
    }
}

static void add_row(const struct source_rows *rows, const struct entry *entry)
{
    const struct node *node = &rows->code->nodes.items[entry->node];
    struct code_time time = rows_time(rows, entry->node);
    const struct work *work = node->work && !node->work->is_partial ? node->work : NULL;
    char path[32];
    snprintf(path, sizeof path, "%u", entry->node);
    TABLE_ADD_ROW(rows->table, value_number(VALUE_ID, entry->depth),
                  entry->note == ELSEWHERE || !entry->has_times
                      ? (struct value){0}
                      : table_keep_text(rows->table, path),
                  rows_text(rows, node->text));
    rows_add_times(rows, entry->has_times ? &time : NULL);
    TABLE_ADD_ROW(rows->table,
                  node->reaches_mpi ? value_text(node->kind == NODE_MPI ? "yes" : "below")
                                    : (struct value){0},
                  work_bytes_per_flop(work), rows_peak_share(rows, work, work ? work->bytes : 0),
                  rows_file(rows, node->file), value_line(node->first_line),
                  value_line(node->last_line), value_text(node_kind_names[node->kind]),
                  rows_text(rows, entry->note));
}

static void fill(struct table *table, const struct timeline *timeline,
                 const struct selection *selection)
{
    struct tree tree = {0};
    if (source_rows_start(&tree.rows, table, timeline, selection, false)) {
        homes_find(&tree.homes, &tree.rows);
        tree.is_open = g_new0(bool, tree.rows.code->nodes.count + 1);
        add_tops(&tree);
        choose_entries(&tree);
    }
    for (size_t at = 0; at < tree.entries.count; at++) {
        if (tree.entries.items[at].is_kept)
            add_row(&tree.rows, &tree.entries.items[at]);
    }
    g_free(tree.entries.items);
    g_free(tree.is_open);
    homes_release(&tree.homes);
    source_rows_release(&tree.rows);
}

static const struct column columns[] = {
    {"depth", VALUE_ID, "0 for a row at the top", COLUMN_DEPTH},
    {"path", VALUE_TEXT, "a number that tells the rows with bodies apart", COLUMN_PATH},
    {"code", VALUE_TEXT, "the module, procedure, loop, branch, directive or call"},
    TIME_COLUMNS("on its own lines, without calls; below a procedure, also without inner loops"),
    {"calls_mpi", VALUE_TEXT, "yes, for a call of MPI; below, if it holds or leads to one",
     COLUMN_FACT},
    {"bytes_per_flop", VALUE_REAL, "of a loop whose counts in source_loops are whole", COLUMN_COST},
    {"peak_share", VALUE_RATIO, "the same", COLUMN_MERIT},
    SOURCE_FILE_COLUMN,
    {"first_line", VALUE_ID, "where it begins"},
    {"last_line", VALUE_ID, "where it ends", .is_detail = true},
    {"kind", VALUE_TEXT,
     "module, submodule, block_data, program, subroutine, function, procedure, entry, branch, "
     "block, openmp, call, mpi, or a loop's kind",
     .is_detail = true},
    {"note", VALUE_TEXT, "why a procedure's body is not under this row", COLUMN_NOTE},
};

const struct analysis source_tree_analysis = {
    "source_tree",
    "The program's procedures, loops, branches and calls, from the main program down",
    columns,
    G_N_ELEMENTS(columns),
    fill,
};
