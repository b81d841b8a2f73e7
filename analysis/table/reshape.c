#include "analysis/table/reshape.h"

enum {
    INDENT = 2,
};

void table_append_copy(struct table *copy, const struct table *source)
{
    for (size_t index = copy->column_count; index < source->column_count; index++) {
        struct column column = source->columns[index];
        column.name = table_keep_text(copy, column.name).text;
        column.help = table_keep_text(copy, column.help ? column.help : "").text;
        table_add_column(copy, column);
    }
    for (size_t row = 0; row < table_row_count(source); row++)
        table_add_copy(copy, table_row(source, row));
}

struct value *table_add_copy(struct table *table, const struct value *row)
{
    for (const struct value *value = row; value < row + table->column_count; value++)
        table_add(table, value->type == VALUE_TEXT ? table_keep_text(table, value->text) : *value);
    return table->values.items + table->values.count - table->column_count;
}

void table_sort_rows(struct table *table, GCompareDataFunc compare, void *data)
{
    g_qsort_with_data(table->values.items, (int)table_row_count(table),
                      table->column_count * sizeof(struct value), compare, data);
}

size_t table_depth_column(const struct table *table)
{
    size_t column = 0;
    while (column < table->column_count && table->columns[column].use != COLUMN_DEPTH)
        column++;
    return column;
}

static bool is_shown(const struct column *column)
{
    return column->use != COLUMN_DEPTH && column->use != COLUMN_PATH && !column->is_detail;
}

bool table_outline(struct table *outline, const struct table *source)
{
    size_t depth_column = table_depth_column(source), count = source->column_count;
    for (size_t column = 0; column < count; column++) {
        if (is_shown(&source->columns[column]))
            table_add_column(outline, source->columns[column]);
    }
    if (outline->column_count == count)
        return false;
    outline->text_decimals = source->text_decimals;
    outline->has_earlier_rows = source->has_earlier_rows;
    for (size_t row = 0; row < table_row_count(source); row++) {
        const struct value *values = table_row(source, row);
        int spaces = depth_column < count && values[depth_column].type
                         ? INDENT * (int)values[depth_column].number
                         : 0;
        for (size_t column = 0; column < count; column++) {
            if (!is_shown(&source->columns[column]))
                continue;
            g_autofree char *indented = NULL;
            if (spaces && values[column].type == VALUE_TEXT)
                indented = g_strdup_printf("%*s%s", spaces, "", values[column].text);
            spaces = indented ? 0 : spaces;
            table_add(outline, indented ? table_keep_text(outline, indented) : values[column]);
        }
    }
    return true;
}

void table_turn(struct table *turned, const struct table *source)
{
    size_t row_count = table_row_count(source);
    turned->text_decimals = source->text_decimals;
    table_add_column(turned, (struct column){source->columns[0].name, VALUE_TEXT});
    for (size_t row = 0; row < row_count; row++) {
        struct value name = *table_row(source, row);
        table_add_column(turned,
                         (struct column){name.type == VALUE_TEXT ? name.text : "-", VALUE_REAL});
    }
    for (size_t column = 1; column < source->column_count; column++) {
        bool has_value = false;
        for (size_t row = 0; row < row_count; row++)
            has_value |= table_row(source, row)[column].type != VALUE_UNKNOWN;
        if (!has_value)
            continue;
        table_add(turned, value_text(source->columns[column].name));
        for (size_t row = 0; row < row_count; row++)
            table_add(turned, table_row(source, row)[column]);
    }
}
