/* Aligned columns, with numbers to the right. */
#include "analysis/table/reshape.h"
#include "analysis/table/writers.h"

enum {
    COLUMN_GAP = 2,
    LINE_COLUMNS = 100,
};

/* Returns the width of what it appended. */
static size_t append_value(GString *line, const struct value *value, int decimals)
{
    size_t start = line->len;
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    if (value->type == VALUE_TEXT) {
        g_string_append(line, value->text);
        return (size_t)g_utf8_strlen(value->text, -1);
    }
    if (value->type == VALUE_UNKNOWN)
        g_string_append_c(line, '-');
    else if (value->type == VALUE_RATIO)
        g_string_append_printf(line, "%s%%",
                               g_ascii_formatd(text, sizeof text, "%.1f", 100 * value->real));
    else if (value->type == VALUE_REAL && decimals && ABS(value->real) < 1e15)
        g_string_append(line, g_ascii_formatd(text, sizeof text,
                                              (char[]){'%', '.', (char)('0' + decimals), 'f', 0},
                                              value->real));
    else
        append_exact_number(line, value);
    return line->len - start;
}

static void append_spaces(GString *line, size_t count)
{
    while (count--)
        g_string_append_c(line, ' ');
}

static void append_row(GString *line, GString *cell, const struct table *table,
                       const struct value *values, const size_t *widths)
{
    size_t owed_spaces = 0;
    for (size_t column = 0; column < table->column_count; column++) {
        enum value_type type = table->columns[column].type;
        bool is_left = type == VALUE_TEXT || type == VALUE_MIXED;
        cell->len = 0;
        size_t padding = widths[column] - append_value(cell, &values[column], table->text_decimals);
        append_spaces(line, owed_spaces + (is_left ? 0 : padding));
        for (size_t at = 0; at < cell->len; at++)
            g_string_append_c(line, cell->str[at]);
        owed_spaces = COLUMN_GAP + (is_left ? padding : 0);
    }
    g_string_append_c(line, '\n');
}

static void widen(const struct table *table, size_t *widths)
{
    g_autoptr(GString) cell = g_string_new(NULL);
    for (size_t row = 0, row_count = table_row_count(table); row < row_count; row++) {
        for (size_t column = 0; column < table->column_count; column++) {
            cell->len = 0;
            size_t width = append_value(cell, &table_row(table, row)[column], table->text_decimals);
            widths[column] = MAX(widths[column], width);
        }
    }
}

void table_measure_text(struct table *table)
{
    if (!table->least_widths)
        table->least_widths = g_new0(size_t, table->column_count);
    widen(table, table->least_widths);
}

static void write_columns(const struct table *table, FILE *out)
{
    g_autofree struct value *names = g_new(struct value, table->column_count);
    g_autofree size_t *widths = g_new(size_t, table->column_count);
    for (size_t column = 0; column < table->column_count; column++) {
        names[column] = value_text(table->columns[column].name);
        widths[column] = MAX(table->least_widths ? table->least_widths[column] : 0,
                             (size_t)g_utf8_strlen(names[column].text, -1));
    }
    widen(table, widths);

    g_autoptr(GString) cell = g_string_new(NULL);
    g_autoptr(GString) pending = g_string_new(NULL);
    size_t row_count = table_row_count(table);
    for (size_t row = table->has_earlier_rows; row <= row_count; row++) {
        append_row(pending, cell, table, row ? table_row(table, row - 1) : names, widths);
        write_pending(pending, out, row == row_count);
    }
}

void table_write_text(const struct table *table, FILE *out)
{
    CLEANUP(table_release) struct table outline = {0};
    write_columns(table_outline(&outline, table) ? &outline : table, out);
}

size_t write_wrapped(FILE *out, const char *lead, const char *text)
{
    g_auto(GStrv) words = g_strsplit(text, " ", -1);
    long indent = (long)strlen(lead), used = indent;
    size_t line_count = 1;
    fputs(lead, out);
    for (char **word = words; *word; word++) {
        long length = g_utf8_strlen(*word, -1);
        bool starts_line = word > words && used + 1 + length > LINE_COLUMNS;
        fprintf(out, "%s%*s%s", starts_line ? "\n" : "", starts_line ? (int)indent : word > words,
                "", *word);
        used = (starts_line ? indent : used + (word > words)) + length;
        line_count += starts_line;
    }
    fputc('\n', out);
    return line_count;
}
