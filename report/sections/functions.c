/* Where the time goes, by function. */
#include "analysis/picture/call_colours.h"
#include "analysis/picture/layer.h"
#include "analysis/table/reshape.h"
#include "report/sections/sections.h"

#define LEAST_HOT_SHARE 0.002
#define LEAST_FLAME_SHARE 0.002

enum {
    DEEPEST_FLAME = 80,
};

static int64_t own_time_ns(const struct table *functions, size_t row)
{
    return table_cell(functions, row, "self_s").number +
           table_cell(functions, row, "self_off_cpu_s").number;
}

double sampled_time_ns(struct subject *run)
{
    const struct table *functions = subject_table(run, "functions");
    double sum_ns = 0;
    for (size_t row = 0; row < table_row_count(functions); row++)
        sum_ns += (double)own_time_ns(functions, row);
    return sum_ns;
}

static int compare_shares(const void *left, const void *right, G_GNUC_UNUSED void *data)
{
    double one = ((const struct value *)left)[1].real,
           other = ((const struct value *)right)[1].real;
    return (other > one) - (other < one);
}

/* A run without samples still has its calls. */
static void add_hot_calls(struct report *report, const struct part *part)
{
    const struct table *calls = subject_table(&report->run, "call_profile");
    if (lacks_mpi(report->run.timeline) || !section_can_show(report, "call_profile", calls))
        return;
    struct block *block =
        section_add_block(report, part, BLOCK_TABLE, "Costliest calls",
                          "There are no samples, so only MPI's calls have times.");
    table_copy_columns(&block->table, calls, NAMES("call", "share", "time_s", "count"));
    block->bars = g_strdup("share");
}

void add_hot_functions(struct report *report, const struct part *part)
{
    static const struct column columns[] = {
        {"function", VALUE_TEXT, "also an inlined one; all inside an MPI call counts as that call"},
        {"share", VALUE_RATIO, "its own time on and off the CPU, of all sampled time"},
        {"cpu_s", VALUE_TIME, "CPU time in the function itself, over all threads"},
        {"asleep_s", VALUE_TIME, "its time asleep or waiting for input or output"},
        {"module", VALUE_TEXT, "its program or library"},
    };
    const struct table *functions = subject_table(&report->run, "functions");
    double whole_ns = sampled_time_ns(&report->run);
    if (!section_can_show(report, "functions", functions) || whole_ns <= 0) {
        add_hot_calls(report, part);
        return;
    }
    struct block *block =
        section_add_block(report, part, BLOCK_TABLE, "Hottest functions",
                          "Each function's own time, without what it calls, from samples.");
    block->table = TABLE_OF(columns);
    block->bars = g_strdup("share");
    for (size_t row = 0; row < table_row_count(functions); row++) {
        /* A row without a time says that samples were lost. */
        bool is_note = !table_cell(functions, row, "self_s").type;
        struct value share =
            value_ratio((double)own_time_ns(functions, row), is_note ? 0 : whole_ns);
        if (share.real >= LEAST_HOT_SHARE || !row)
            table_add_copy(&block->table,
                           (struct value[]){table_cell(functions, row, "function"), share,
                                            table_cell(functions, row, "self_s"),
                                            table_cell(functions, row, "self_off_cpu_s"),
                                            table_cell(functions, row, "module")});
    }
    table_sort_rows(&block->table, compare_shares, NULL);
}

/* Calls have their colours. Other functions are warm, and differ just enough to tell them apart. */
static uint32_t colour_of_frame(GHashTable *call_classes, const char *name)
{
    const struct timeline_kind *kind = g_hash_table_lookup(call_classes, name);
    return kind ? call_colour(name, kind->call_class)
                : colour_mix(0xefc29a, 0xf0e0ac, g_str_hash(name) * 0x9e3779b1u >> 24);
}

void add_flame_graph(struct report *report, const struct part *part)
{
    static const struct column columns[] = {
        {"function", VALUE_TEXT, "each is followed by those that it calls"},
        {"share", VALUE_RATIO, "of all time, with what it calls"},
        {"total_s", VALUE_TIME, "CPU time with all that it calls"},
        {"self_s", VALUE_TIME, "CPU time in the function itself"},
        {"depth", VALUE_ID, "how many callers it has", COLUMN_DEPTH},
        {"colour", VALUE_ID, "as 0xRRGGBB", COLUMN_PATH},
    };
    const struct timeline *timeline = report->run.timeline;
    const struct table *tree = subject_table(&report->run, "top_down");
    if (!section_can_show(report, "top_down", tree))
        return;
    g_autoptr(GHashTable) kinds = g_hash_table_new(g_str_hash, g_str_equal);
    for (uint32_t kind = KIND_FIRST_CALL; kind < timeline->kind_count; kind++)
        g_hash_table_insert(kinds, (char *)timeline_kind_name(timeline, kind),
                            (void *)&timeline->kinds[kind]);
    struct block *block = section_add_block(
        report, part, BLOCK_FLAME, "Flame graph",
        "The call tree from the outermost function down, as far as a function has 0.2% of the time "
        "and fewer than 80 callers.");
    block->name = g_strdup("top_down");
    block->table = TABLE_OF(columns);
    for (size_t row = 0; row < table_row_count(tree); row++) {
        struct value name = table_cell(tree, row, "function"),
                     share = table_cell(tree, row, "share"), depth = table_cell(tree, row, "depth");
        if (real_of(share) >= LEAST_FLAME_SHARE && depth.number < DEEPEST_FLAME)
            table_add_copy(
                &block->table,
                (struct value[]){name, share, table_cell(tree, row, "total_s"),
                                 table_cell(tree, row, "self_s"), depth,
                                 value_number(VALUE_ID, colour_of_frame(kinds, name.text))});
    }
}
