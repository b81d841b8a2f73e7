/* The tables that describe a binary's loops. A run's are the same, with the times filled in. */
#pragma once

#include "analysis/table/table.h"

enum result_table {
    RESULT_LOOPS,
    RESULT_ADVICE,
    RESULT_PATHS,
    RESULT_BLOCKS,
    RESULT_INSTRUCTIONS,
    RESULT_FUNCTIONS,
    RESULT_TABLES,
};

#define RESULT_BIT(table) (1U << (table))

enum loop_column {
    LOOP_FUNCTION,
    LOOP_FILE,
    LOOP_FIRST_LINE,
    LOOP_LAST_LINE,
    LOOP_SELF,
    LOOP_CYCLES,
    LOOP_VECTOR_RATIO,
    LOOP_TOTAL,
    LOOP_MPI,
    LOOP_BOUND,
    LOOP_VERSION,
    LOOP_DEPTH,
    LOOP_ESTIMATE,
    LOOP_BOUND_BY,
    LOOP_IS_INNERMOST,
    LOOP_PATHS,
    LOOP_LEAST_CYCLES,
    LOOP_MOST_CYCLES,
    LOOP_INSTRUCTIONS,
    LOOP_ELEMENTS,
    LOOP_FLOPS,
    LOOP_LOADED,
    LOOP_STORED,
    LOOP_INTENSITY,
    LOOP_WIDTH_SHARE,
    LOOP_STRIDES,
    LOOP_STRIDED,
    LOOP_INDIRECT,
    LOOP_GATHERS,
    LOOP_SPILLS,
    LOOP_CONVERSIONS,
    LOOP_DIVISIONS,
    LOOP_CALLS,
    LOOP_GAIN_VECTORISED,
    LOOP_GAIN_UNCHAINED,
    LOOP_GAIN_ARITHMETIC,
    LOOP_GAIN_MEMORY,
    LOOP_UNMODELLED,
    LOOP_CPU,
    LOOP_MODEL,
    LOOP_COMPILER,
    LOOP_INLINED_INTO,
    LOOP_OUTER,
    LOOP_MODULE,
    LOOP_ID,
    LOOP_COLUMNS,
};

enum advice_column {
    ADVICE_FUNCTION,
    ADVICE_FILE,
    ADVICE_LINE,
    ADVICE_KIND,
    ADVICE_GAIN,
    ADVICE_IS_ENOUGH,
    ADVICE_SAVING,
    ADVICE_TEXT,
    ADVICE_MODULE,
    ADVICE_LOOP,
    ADVICE_COLUMNS,
};

enum block_column {
    BLOCK_FUNCTION,
    BLOCK_ADDRESS,
    BLOCK_END,
    BLOCK_INSTRUCTIONS,
    BLOCK_SUCCESSORS,
    BLOCK_MODULE,
    BLOCK_LOOP,
    BLOCK_COLUMNS,
};

enum instruction_column {
    INSTRUCTION_ADDRESS,
    INSTRUCTION_SELF,
    INSTRUCTION_TEXT,
    INSTRUCTION_LINE,
    INSTRUCTION_LATENCY,
    INSTRUCTION_ON_CHAIN,
    INSTRUCTION_PORTS,
    INSTRUCTION_FILE,
    INSTRUCTION_BYTES,
    INSTRUCTION_BLOCK,
    INSTRUCTION_MODULE,
    INSTRUCTION_LOOP,
    INSTRUCTION_COLUMNS,
};

extern const struct column loop_columns[LOOP_COLUMNS], advice_columns[ADVICE_COLUMNS],
    block_columns[BLOCK_COLUMNS], instruction_columns[INSTRUCTION_COLUMNS];

struct result_kind {
    const char *name;
    const char *help;
    const struct column *columns;
    size_t column_count;
};

extern const struct result_kind result_kinds[RESULT_TABLES];

/* Any letter case. RESULT_TABLES, with `error` naming the choices, if there is none of that name.
 */
enum result_table result_table_find(const char *name, GError **error);

struct results {
    struct table tables[RESULT_TABLES];
    size_t skipped_count; /* functions past the limits */
};

void results_init(struct results *results);
void results_release(struct results *results);

#define ALIAS_NOTE                                                                                 \
    "Cycles are for data in the first cache, and distinct pointers are assumed not to alias."

/* The last two columns of every table but the functions' name a loop. The caller frees that key. */
char *row_loop_key(const struct value *row, size_t column_count);

/* From each key to a GPtrArray of its rows. */
GHashTable *table_rows_by_loop(const struct table *table);

static inline bool advice_is_enough(const struct value *advice)
{
    return g_str_equal(text_or(advice[ADVICE_IS_ENOUGH], ""), "yes");
}

struct value table_keep_address(struct table *table, uint64_t address);

static inline uint64_t address_of_value(struct value value)
{
    return g_ascii_strtoull(text_or(value, ""), NULL, 16);
}
