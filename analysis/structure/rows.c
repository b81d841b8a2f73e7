#include "analysis/structure/rows.h"

#include "analysis/profile/full_file.h"
#include "merger/function_names.h"

static bool has_wanted_unit(const struct source_rows *rows)
{
    uint32_t at = 0;
    while (at < rows->code->nodes.count &&
           !(node_is_unit(&rows->code->nodes.items[at]) && rows_want_unit(rows, at)))
        at++;
    return at < rows->code->nodes.count;
}

bool source_rows_start(struct source_rows *rows, struct table *table,
                       const struct timeline *timeline, const struct selection *selection,
                       bool wants_variables)
{
    static const struct source_options usual;
    rows->table = table;
    rows->options = selection->source_options ? selection->source_options : &usual;
    struct kept_code *kept = rows->options->kept ? rows->options->kept : &rows->own;
    if (!code_open(kept, timeline, rows->options, wants_variables, &table->failure))
        return false;
    rows->places.code = rows->code = &kept->code;
    table->text_decimals = 2;
    if (rows->options->procedure && !has_wanted_unit(rows))
        return fail(&table->failure, "no procedure is named '%s'", rows->options->procedure);
    if (!timeline || table_find_column(table, "share") == table->column_count)
        return true;
    code_times_make(&rows->times, &rows->places, timeline, selection);
    table_note_lost_samples(table, timeline, selection);
    return peaks_read(&rows->peaks, timeline, &table->failure);
}

void source_rows_release(struct source_rows *rows)
{
    code_times_release(&rows->times);
    places_release(&rows->places);
    kept_code_release(&rows->own);
}

struct value rows_text(const struct source_rows *rows, const char *text)
{
    return !text || !*text       ? (struct value){0}
           : rows->options->kept ? value_text(text)
                                 : table_keep_text(rows->table, text);
}

struct value rows_file(const struct source_rows *rows, const struct code_file *file)
{
    return rows_text(rows, file ? file->name : NULL);
}

struct value rows_unit(const struct source_rows *rows, const struct node *node)
{
    return rows_text(rows, rows->code->nodes.items[node->unit].name);
}

void rows_add_times(const struct source_rows *rows, const struct code_time *time)
{
    bool is_known = time && rows->times.all_ns;
    struct code_time own = is_known ? *time : (struct code_time){0};
    TABLE_ADD_ROW(
        rows->table, value_ratio((double)own.total_ns, is_known ? (double)rows->times.all_ns : 0),
        value_if(is_known, VALUE_TIME, own.total_ns), value_if(is_known, VALUE_TIME, own.self_ns),
        value_if(is_known, VALUE_TIME, own.mpi_ns));
}

bool rows_want_unit(const struct source_rows *rows, uint32_t node)
{
    const struct node *nodes = rows->code->nodes.items;
    return !rows->options->procedure ||
           function_is_named(nodes[nodes[node].unit].name, rows->options->procedure);
}

bool rows_want_time(const struct source_rows *rows, int64_t total_ns)
{
    return (double)total_ns >= rows->options->least_share * (double)rows->times.all_ns;
}

bool rows_want_text(const struct source_rows *rows, const char *text)
{
    return !rows->options->search || strcasestr(text, rows->options->search);
}

void rows_end_row(const struct source_rows *rows)
{
    struct table *table = rows->table;
    const struct value *row = table_row(table, table_row_count(table) - 1);
    for (size_t column = 0; column < table->column_count; column++) {
        if (row[column].type == VALUE_TEXT && rows_want_text(rows, row[column].text))
            return;
    }
    table->values.count -= table->column_count;
}

double rows_balance(const struct source_rows *rows, const struct work *work)
{
    double flops = rows->peaks.rates[work->has_doubles ? PEAK_DOUBLE : PEAK_SINGLE],
           bytes = rows->peaks.rates[PEAK_MEMORY];
    return rows->options->balance > 0 ? rows->options->balance
           : flops > 0 && bytes > 0   ? bytes / flops
                                      : USUAL_BALANCE;
}

struct value work_bytes_per_flop(const struct work *work)
{
    return work && !work->has_inner_loops ? value_quotient(work->bytes, work_flops(work))
                                          : (struct value){0};
}

struct value rows_peak_share(const struct source_rows *rows, const struct work *work,
                             uint32_t size_bytes)
{
    double fed_bytes =
        work && !work->has_inner_loops ? rows_balance(rows, work) * work_flops(work) : 0;
    return fed_bytes > 0 ? value_ratio(fed_bytes, MAX(fed_bytes, size_bytes)) : (struct value){0};
}
