#include "analysis/cqa/results.h"

#include "formats/error.h"

#include <inttypes.h>

/* clang-format off */
#define DETAIL(name, type, help) {name, type, help, COLUMN_FACT, true}
#define FUNCTION_COLUMN {"function", VALUE_TEXT, "in which the loop is written, also an inlined one"}
#define FILE_COLUMN {"file", VALUE_TEXT, "its source file; empty for code that was built without -g"}
#define WHICH_LOOP_COLUMNS(what)                                                                   \
    {"module", VALUE_TEXT, "the program, library or object file", COLUMN_NOTE, true},             \
    {"loop", VALUE_TEXT, "the address at which a pass begins" what, COLUMN_NOTE}

const struct column loop_columns[LOOP_COLUMNS] = {
    FUNCTION_COLUMN,
    FILE_COLUMN,
    {"first_line", VALUE_ID, "of the source loop"},
    {"last_line", VALUE_ID, "the last that has code in this machine loop"},
    {"self_s", VALUE_TIME, "CPU time in its own instructions, without inner loops and calls"},
    {"cycles_per_iteration", VALUE_REAL, "for one pass with data in the first cache; the mean of its paths", COLUMN_COST},
    {"vector_ratio", VALUE_RATIO, "the packed share of the instructions that compute on data", COLUMN_MERIT},
    {"total_s", VALUE_TIME, "all time in it, with inner loops, calls and sleep"},
    {"mpi_s", VALUE_TIME, "the part of that in MPI"},
    {"bound", VALUE_TEXT, "what sets the cycles: chain, divider, ports, front_end, window or calls", COLUMN_FACT},
    {"version", VALUE_TEXT, "only; or main, peeled, remainder or alternative, among those of one source loop"},
    {"depth", VALUE_COUNT, "how many loops of its function lie around it", COLUMN_FACT},
    {"estimate", VALUE_TEXT, "whole; or at_least, if it has inner loops, calls or unmodelled instructions", COLUMN_FACT},
    DETAIL("bound_by", VALUE_TEXT, "which ports, or which instruction of the chain"),
    DETAIL("innermost", VALUE_TEXT, "yes or no; an outer loop's figures count each inner one at most once"),
    DETAIL("paths", VALUE_COUNT, "the ways through one pass"),
    DETAIL("least_cycles", VALUE_REAL, "of the quickest path that was estimated"),
    DETAIL("most_cycles", VALUE_REAL, "of the slowest"),
    DETAIL("instructions", VALUE_REAL, "in one pass, as are all the counts"),
    DETAIL("elements", VALUE_REAL, "by how many a pass moves on through its arrays"),
    DETAIL("flops", VALUE_REAL, "floating-point operations; a fused one counts twice"),
    DETAIL("loaded_bytes", VALUE_REAL, "read from memory"),
    DETAIL("stored_bytes", VALUE_REAL, "written to memory"),
    DETAIL("intensity", VALUE_REAL, "flops for each byte loaded or stored"),
    DETAIL("width_share", VALUE_RATIO, "the mean share of the CPU's widest vector that it fills"),
    DETAIL("strides", VALUE_TEXT, "the bytes by which its addresses move in a pass; ? if set at run time"),
    DETAIL("strided", VALUE_REAL, "accesses that leave gaps"),
    DETAIL("indirect", VALUE_REAL, "accesses whose address depends on data"),
    DETAIL("gathers", VALUE_REAL, "gather and scatter instructions"),
    DETAIL("spills", VALUE_REAL, "accesses to fixed places on the stack"),
    DETAIL("conversions", VALUE_REAL, "between types of number"),
    DETAIL("divisions", VALUE_REAL, "with square roots"),
    DETAIL("calls", VALUE_REAL, "to other functions"),
    DETAIL("gain_vectorised", VALUE_REAL, "times as fast if it filled the widest vectors"),
    DETAIL("gain_unchained", VALUE_REAL, "the same without its chain of dependences"),
    DETAIL("gain_arithmetic_only", VALUE_REAL, "the same without its loads and stores"),
    DETAIL("gain_memory_only", VALUE_REAL, "the same without its arithmetic"),
    DETAIL("unmodelled", VALUE_TEXT, "instructions whose cost on this CPU is not known"),
    DETAIL("cpu", VALUE_TEXT, "the model, as --cpu names it"),
    DETAIL("model", VALUE_TEXT, "what that rests on, and what it assumes"),
    DETAIL("compiler", VALUE_TEXT, "what built it"),
    DETAIL("inlined_into", VALUE_TEXT, "the function whose code holds it, if that is another"),
    {"outer_loop", VALUE_TEXT, "the loop around it", COLUMN_NOTE, true},
    WHICH_LOOP_COLUMNS(""),
};

const struct column advice_columns[ADVICE_COLUMNS] = {
    FUNCTION_COLUMN,
    FILE_COLUMN,
    {"line", VALUE_ID, "where to look"},
    {"kind", VALUE_TEXT, "optimise, vectorise, instruction_set, reduction, accumulators, recurrence, "
                         "aliasing, call, stride, indirect, branch, division or threads"},
    {"gain", VALUE_REAL, "times as fast, with data in the first cache", COLUMN_FACT},
    {"enough", VALUE_TEXT, "yes; or no, if the gain comes only once other things have changed too", COLUMN_FACT},
    {"saving_s", VALUE_TIME, "the most that it would take off a run"},
    {"advice", VALUE_TEXT, "what to change", COLUMN_NOTE},
    WHICH_LOOP_COLUMNS(""),
};

static const struct column path_columns[] = {
    FUNCTION_COLUMN,
    {"share", VALUE_RATIO, "its weight in the loop's figures"},
    {"cycles", VALUE_REAL, "for a pass, if every pass went this way"},
    {"bound", VALUE_TEXT, "what sets them"},
    {"instructions", VALUE_COUNT, "on the path"},
    {"blocks", VALUE_TEXT, "their addresses, in order"},
    WHICH_LOOP_COLUMNS(""),
};

const struct column block_columns[BLOCK_COLUMNS] = {
    {"function", VALUE_TEXT, "whose code holds it"},
    {"address", VALUE_TEXT, "of its first instruction"},
    {"end", VALUE_TEXT, "the address after its last"},
    {"instructions", VALUE_COUNT, "how many it has"},
    {"successors", VALUE_TEXT, "the blocks that may come next; ? after a jump that could not be followed", COLUMN_FACT},
    WHICH_LOOP_COLUMNS(", of the innermost loop that holds it"),
};

const struct column instruction_columns[INSTRUCTION_COLUMNS] = {
    {"address", VALUE_TEXT, "in its module"},
    {"self_s", VALUE_TIME, "CPU time sampled at it, which is mostly that of the one before"},
    {"instruction", VALUE_TEXT, "as an assembler takes it"},
    {"line", VALUE_ID, "its source line"},
    {"latency", VALUE_REAL, "cycles from its inputs to its result, without any load", COLUMN_FACT},
    {"on_chain", VALUE_TEXT, "yes on its loop's slowest chain of dependences", COLUMN_FACT},
    {"ports", VALUE_TEXT, "the cycles that it takes on any one of each set of units", COLUMN_FACT},
    DETAIL("file", VALUE_TEXT, "the file of that line, which may be an inlined function's"),
    DETAIL("bytes", VALUE_BYTES, "its length"),
    DETAIL("block", VALUE_TEXT, "the address of its block"),
    WHICH_LOOP_COLUMNS(", of the innermost loop that holds it"),
};

static const struct column function_columns[] = {
    {"function", VALUE_TEXT, "a stripped one is named by its module and address"},
    {"address", VALUE_TEXT, "in its module"},
    {"bytes", VALUE_BYTES, "its length"},
    {"instructions", VALUE_COUNT, "how many it has"},
    {"undecoded", VALUE_COUNT, "places in it that hold no instruction"},
    {"blocks", VALUE_COUNT, "how many it has"},
    {"loops", VALUE_COUNT, "how many it has; empty if it is past the limits"},
    {"module", VALUE_TEXT, "the program, library or object file"},
};

#define COLUMNS_OF(list) list, G_N_ELEMENTS(list)

const struct result_kind result_kinds[RESULT_TABLES] = {
    {"loops", "Each machine loop", COLUMNS_OF(loop_columns)},
    {"advice", "What to change, the largest gain first", COLUMNS_OF(advice_columns)},
    {"paths", "The ways through each loop; of more than eight, a sample", COLUMNS_OF(path_columns)},
    {"blocks", "Each run of instructions without a branch", COLUMNS_OF(block_columns)},
    {"instructions", "Each instruction; those in loops have their costs", COLUMNS_OF(instruction_columns)},
    {"functions", "Each function of the binary", COLUMNS_OF(function_columns)},
};
/* clang-format on */

enum result_table result_table_find(const char *name, GError **error)
{
    g_autoptr(GString) names = g_string_new(NULL);
    for (enum result_table table = 0; table < RESULT_TABLES; table++) {
        if (g_ascii_strcasecmp(name, result_kinds[table].name) == 0)
            return table;
        g_string_append_printf(names, "%s%s", table ? ", " : "", result_kinds[table].name);
    }
    fail(error, "there is no table '%s' of a binary; the tables are: %s", name, names->str);
    return RESULT_TABLES;
}

void results_init(struct results *results)
{
    *results = (struct results){0};
    for (int table = 0; table < RESULT_TABLES; table++)
        results->tables[table] = (struct table){
            result_kinds[table].columns, result_kinds[table].column_count, .text_decimals = 2};
}

void results_release(struct results *results)
{
    for (int table = 0; table < RESULT_TABLES; table++)
        table_release(&results->tables[table]);
}

/* Addresses seldom repeat, so they are not looked up. */
struct value table_keep_address(struct table *table, uint64_t address)
{
    char text[24];
    snprintf(text, sizeof text, "0x%" PRIx64, address);
    table->texts = table->texts ? table->texts : g_string_chunk_new(4096);
    return value_text(g_string_chunk_insert(table->texts, text));
}

char *row_loop_key(const struct value *row, size_t column_count)
{
    return g_strconcat(text_or(row[column_count - 1], ""), text_or(row[column_count - 2], ""),
                       NULL);
}

GHashTable *table_rows_by_loop(const struct table *table)
{
    GHashTable *by_loop =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
    for (size_t row = 0; row < table_row_count(table); row++) {
        g_autofree char *key = row_loop_key(table_row(table, row), table->column_count);
        GPtrArray *rows = g_hash_table_lookup(by_loop, key);
        if (!rows)
            g_hash_table_insert(by_loop, g_steal_pointer(&key), rows = g_ptr_array_new());
        g_ptr_array_add(rows, (void *)table_row(table, row));
    }
    return by_loop;
}
