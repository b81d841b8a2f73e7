/* The table `source_loops`. */
#include "analysis/cqa/results.h"
#include "analysis/structure/rows.h"
#include "analysis/table/reshape.h"
#include "merger/progress.h"

/* From a source loop: how many machine loops it has, and the row of the hottest. */
static void join_machine_loops(struct int_map *joined, struct source_rows *rows,
                               const struct table *machine)
{
    for (size_t row = table_row_count(machine); row--;) {
        const struct value *loop = table_row(machine, row);
        uint32_t node = places_find_address(&rows->places, text_or(loop[LOOP_MODULE], ""),
                                            address_of_value(loop[LOOP_ID]));
        if (node == NO_NODE)
            node = places_find_line(&rows->places, text_or(loop[LOOP_FILE], ""),
                                    (uint32_t)loop[LOOP_FIRST_LINE].number,
                                    text_or(loop[LOOP_FUNCTION], ""));
        /* A compiler puts a shared loop's code on its directive's line. */
        if (node != NO_NODE && rows->code->nodes.items[node].shares_loop &&
            rows->code->nodes.items[node].end > node + 1)
            node++;
        if ((node = code_loop_around(rows->code, node)) == NO_NODE)
            continue;
        struct int_map_entry *entry = int_map_get(joined, node);
        entry->first++;
        entry->second = (int64_t)row;
    }
}

static void add_place(const struct source_rows *rows, uint32_t index)
{
    const struct node *nodes = rows->code->nodes.items, *loop = &nodes[index];
    const struct node *directive = NULL;
    int64_t depth = 0;
    bool is_innermost = true;
    for (const struct node *outer = &nodes[loop->parent]; !node_is_unit(outer);
         outer = &nodes[outer->parent]) {
        depth += node_is_loop(outer);
        directive = !directive && outer->kind == NODE_OPENMP ? outer : directive;
    }
    for (uint32_t inner = index + 1; inner < loop->end && is_innermost; inner++)
        is_innermost = !node_is_loop(&nodes[inner]);
    bool is_shared = directive && directive->shares_loop && directive == &nodes[loop->parent];
    TABLE_ADD_ROW(rows->table, rows_unit(rows, loop), rows_file(rows, loop->file),
                  value_line(loop->first_line));
    struct code_time time = rows_time(rows, index);
    rows_add_times(rows, &time);
    TABLE_ADD_ROW(rows->table, value_line(loop->last_line), value_text(node_kind_names[loop->kind]),
                  rows_text(rows, loop->text), value_number(VALUE_COUNT, depth),
                  value_text(is_innermost ? "yes" : "no"),
                  rows_text(rows, is_shared   ? strchr(directive->name, ' ') + 1
                                  : directive ? "inside"
                                              : NULL));
}

static void add_work(const struct source_rows *rows, const struct work *known)
{
    const struct work *work = known ? known : &(struct work){0};
    const uint32_t counts[] = {work_flops(work), work->adds,  work->multiplies, work->divides,
                               work->functions,  work->loads, work->stores};
    for (size_t at = 0; at < G_N_ELEMENTS(counts); at++)
        table_add(rows->table, value_if(known, VALUE_COUNT, counts[at]));
    TABLE_ADD_ROW(
        rows->table, value_if(known, VALUE_BYTES, work->bytes), work_bytes_per_flop(known),
        rows_peak_share(rows, known, work->bytes), value_if(known, VALUE_BYTES, work->stream_bytes),
        rows_peak_share(rows, known, work->stream_bytes),
        value_quotient(rows_balance(rows, work), work_flops(work) > 0),
        known ? value_text(work->is_partial || work->has_inner_loops ? "partial" : "whole")
              : (struct value){0});
}

static int compare_rows(const void *left, const void *right, void *data)
{
    size_t self = table_find_column(data, "self_s"), total = table_find_column(data, "total_s");
    const struct value *one = left, *other = right;
    return compare_keys((int64_t[][2]){{other[self].number, one[self].number},
                                       {other[total].number, one[total].number}},
                        2);
}

static void fill(struct table *table, const struct timeline *timeline,
                 const struct selection *selection)
{
    CLEANUP(source_rows_release) struct source_rows rows = {0};
    CLEANUP(table_release) struct table machine = {0};
    CLEANUP(int_map_release) struct int_map joined = {0};
    g_autoptr(GError) error = NULL;
    if (!source_rows_start(&rows, table, timeline, selection, false))
        return;
    if (rows.times.all_ns &&
        analysis_run(analysis_find("loops", NULL), timeline, selection, &machine, &error))
        join_machine_loops(&joined, &rows, &machine);
    else if (error)
        observer_note(selection_observer(selection),
                      "warning: %s, so the machine loops are not known", error->message);
    for (uint32_t at = 0; at < rows.code->nodes.count; at++) {
        struct code_time time = rows_time(&rows, at);
        if (!node_is_loop(&rows.code->nodes.items[at]) || !rows_want_unit(&rows, at) ||
            !rows_want_time(&rows, time.total_ns))
            continue;
        add_place(&rows, at);
        add_work(&rows, rows.code->nodes.items[at].work);
        const struct int_map_entry *own = int_map_find(&joined, at);
        table_add(table, value_if(own, VALUE_COUNT, own ? own->first : 0));
        static const enum loop_column taken[] = {LOOP_CYCLES,   LOOP_VECTOR_RATIO, LOOP_BOUND,
                                                 LOOP_ELEMENTS, LOOP_MODULE,       LOOP_ID};
        for (size_t column = 0; column < G_N_ELEMENTS(taken); column++) {
            struct value value =
                own ? table_row(&machine, (size_t)own->second)[taken[column]] : (struct value){0};
            table_add(table, value.type == VALUE_TEXT ? table_keep_text(table, value.text) : value);
        }
        rows_end_row(&rows);
    }
    if (rows.times.all_ns)
        table_sort_rows(table, compare_rows, table);
}

static const struct column columns[] = {
    {"procedure", VALUE_TEXT, "that holds it"},
    SOURCE_FILE_COLUMN,
    {"first_line", VALUE_ID, "where it begins"},
    TIME_COLUMNS("on its own lines, without inner loops and calls"),
    {"last_line", VALUE_ID, "where it ends", .is_detail = true},
    {"kind", VALUE_TEXT,
     "do, while, concurrent or forall; array, for a statement on whole arrays; loop, if it is from "
     "a binary"},
    {"code", VALUE_TEXT, "its first statement", COLUMN_NOTE, true},
    {"depth", VALUE_COUNT, "how many loops of its procedure lie around it", COLUMN_FACT, true},
    {"innermost", VALUE_TEXT, "yes or no", COLUMN_FACT, true},
    {"openmp", VALUE_TEXT,
     "the directive that applies to it; or inside, if it only lies within one", COLUMN_FACT, true},
    {"flops", VALUE_COUNT,
     "floating-point operations in one pass, on all its branches and without inner loops"},
    {"adds", VALUE_COUNT, "with subtractions", .is_detail = true},
    {"multiplies", VALUE_COUNT, "with those of small whole powers", .is_detail = true},
    {"divides", VALUE_COUNT, "divisions", .is_detail = true},
    {"functions", VALUE_COUNT, "roots, powers and the like, each counted as one",
     .is_detail = true},
    {"loads", VALUE_COUNT, "distinct array elements that a pass reads"},
    {"stores", VALUE_COUNT, "and that it writes"},
    {"bytes", VALUE_BYTES, "of those loads and stores", .is_detail = true},
    {"bytes_per_flop", VALUE_REAL, "the bytes over the flops", COLUMN_COST},
    {"peak_share", VALUE_RATIO,
     "of the peak rate, if all those bytes go to memory: the balance over the bytes per flop",
     COLUMN_MERIT},
    {"stream_bytes", VALUE_BYTES,
     "without neighbours, and elements that stay the same from pass to pass", .is_detail = true},
    {"best_peak_share", VALUE_RATIO,
     "the share if caches hold those, and only these bytes go to memory", COLUMN_MERIT},
    {"balance", VALUE_REAL, "the machine's bytes per flop: given, measured, or else 0.2",
     COLUMN_FACT, true},
    {"counts", VALUE_TEXT,
     "whole; or partial, if it has inner loops, calls or names of unknown type", COLUMN_FACT},
    {"machine_loops", VALUE_COUNT,
     "how many rows of `loops` it has; the next are the hottest one's", COLUMN_FACT, true},
    {"cycles_per_iteration", VALUE_REAL,
     "for one pass of the machine loop, with data in the first cache", COLUMN_COST},
    {"vector_ratio", VALUE_RATIO, "the packed share of its instructions that compute on data",
     COLUMN_MERIT},
    {"bound", VALUE_TEXT, "what sets those cycles", COLUMN_FACT},
    {"elements", VALUE_REAL, "by how many its pass moves on through the arrays", COLUMN_FACT, true},
    {"module", VALUE_TEXT, "the binary that holds the machine loop", COLUMN_NOTE, true},
    {"loop", VALUE_TEXT, "its address there", COLUMN_NOTE, true},
};

const struct analysis source_loops_analysis = {
    "source_loops",
    "Each loop of the source: its operations and bytes, its time, and its machine loop",
    columns,
    G_N_ELEMENTS(columns),
    fill,
};
