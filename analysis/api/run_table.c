/* Any table of the registry or of a binary, as cells. */
#include "analysis/api/trace.h"
#include "analysis/cqa/request.h"
#include "analysis/registry.h"

#include <inttypes.h>
#include <math.h>

enum {
    MAX_NESTED_RUNS = 16,
};

#define SAME_TYPE(name) ((int)RANKTAPE_##name == (int)VALUE_##name)
_Static_assert(SAME_TYPE(UNKNOWN) && SAME_TYPE(TEXT) && SAME_TYPE(ID) && SAME_TYPE(COUNT) &&
                   SAME_TYPE(BYTES) && SAME_TYPE(TIME) && SAME_TYPE(RATIO) && SAME_TYPE(REAL) &&
                   SAME_TYPE(MIXED),
               "users' programs hold these numbers");

struct ranktape_table {
    ranktape_trace *trace; /* whose timeline has most of the texts; NULL for a binary's */
    struct table table;
    struct ranktape_column *columns;
};

const char *ranktape_table_name(int index)
{
    const struct analysis *analysis = analysis_at((size_t)index);
    return analysis ? analysis->name : NULL;
}

static bool run(ranktape_table *result, const char *name, GError **error)
{
    static _Thread_local int depth;
    const struct analysis *analysis = analysis_find(name, error);
    if (!analysis)
        return false;
    if (depth == MAX_NESTED_RUNS)
        return fail(error, "the table '%s' runs inside %d others: does it run itself?", name,
                    depth);
    depth++;
    bool is_done = analysis_run(analysis, result->trace->run->timeline, &result->trace->selection,
                                &result->table, error);
    depth--;
    return is_done;
}

static ranktape_table *with_columns(ranktape_table *result)
{
    result->columns = g_new(struct ranktape_column, result->table.column_count);
    for (size_t index = 0; index < result->table.column_count; index++) {
        const struct column *column = &result->table.columns[index];
        result->columns[index] =
            (struct ranktape_column){column->name, (enum ranktape_type)column->type, column->help};
    }
    return result;
}

ranktape_table *ranktape_run(const ranktape_trace *trace, const char *name)
{
    if (!trace_timeline(trace))
        return NULL;
    g_autoptr(GError) error = NULL;
    HIDE_DEBUG_SERVERS;
    ranktape_table *result = g_new0(ranktape_table, 1);
    result->trace = trace_copy(trace);
    if (!run(result, name ? name : "", &error)) {
        api_fail(error);
        ranktape_close_table(result);
        return NULL;
    }
    return with_columns(result);
}

ranktape_table *ranktape_analyse(const char *binary, const char *name, const char *function,
                                 const char *cpu)
{
    g_autoptr(GError) error = NULL;
    HIDE_DEBUG_SERVERS;
    CLEANUP(results_release) struct results results;
    results_init(&results);
    enum result_table which = result_table_find(name ? name : "", &error);
    struct cqa_request request = {.tables = RESULT_BIT(which), function};
    if (which == RESULT_TABLES || !cqa_request_choose_cpu(&request, cpu, &error) ||
        !analyse_file(binary ? binary : "", &request, &results, &error)) {
        api_fail(error);
        return NULL;
    }
    ranktape_table *result = g_new0(ranktape_table, 1);
    result->table = results.tables[which];
    results.tables[which] = (struct table){0};
    return with_columns(result);
}

void ranktape_close_table(ranktape_table *table)
{
    if (!table)
        return;
    table_release(&table->table);
    ranktape_close(table->trace);
    g_free(table->columns);
    g_free(table);
}

static bool is_usable(const ranktape_table *table)
{
    return (table && !table->trace) || (trace_timeline(table ? table->trace : NULL) && table);
}

int ranktape_table_columns(const ranktape_table *table, const struct ranktape_column **columns)
{
    if (!is_usable(table))
        return -1;
    *columns = table->columns;
    return (int)table->table.column_count;
}

int64_t ranktape_table_rows(const ranktape_table *table)
{
    return is_usable(table) ? (int64_t)table_row_count(&table->table) : -1;
}

int ranktape_find_column(const ranktape_table *table, const char *name)
{
    if (!is_usable(table))
        return -1;
    for (size_t index = 0; index < table->table.column_count; index++) {
        if (g_strcmp0(name, table->columns[index].name) == 0)
            return (int)index;
    }
    return ranktape_fail("the table has no column '%s'", name ? name : "");
}

int ranktape_get_cell(const ranktape_table *table, int64_t row, int column,
                      struct ranktape_cell *cell)
{
    *cell = (struct ranktape_cell){RANKTAPE_UNKNOWN, .real = NAN};
    if (!is_usable(table))
        return -1;
    size_t row_count = table_row_count(&table->table);
    if ((uint64_t)row >= row_count || (size_t)column >= table->table.column_count)
        return ranktape_fail("there is no cell at row %" PRId64
                             ", column %d; the table has %zu rows and %zu columns",
                             row, column, row_count, table->table.column_count);
    struct value value = table_row(&table->table, (size_t)row)[column];
    cell->type = (enum ranktape_type)value.type;
    if (value.type == VALUE_TEXT) {
        cell->text = value.text;
    } else if (value.type == VALUE_RATIO || value.type == VALUE_REAL) {
        cell->real = value.real;
    } else if (value.type != VALUE_UNKNOWN) {
        cell->integer = value.number;
        cell->real = (double)value.number / (value.type == VALUE_TIME ? 1e9 : 1);
    }
    return 0;
}
