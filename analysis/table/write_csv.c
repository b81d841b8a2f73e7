#include "analysis/table/writers.h"

static void append_text(GString *line, const char *text)
{
    bool needs_quotes = strpbrk(text, ",\"\r\n") != NULL;
    if (needs_quotes)
        g_string_append_c(line, '"');
    /* A spreadsheet would run such text as a formula. */
    if (*text && strchr("=+-@\t\r", *text))
        g_string_append_c(line, '\'');
    for (; *text; text++) {
        if (*text == '"')
            g_string_append_c(line, '"');
        g_string_append_c(line, *text);
    }
    if (needs_quotes)
        g_string_append_c(line, '"');
}

static void write_separated(const struct table *table, char separator, FILE *out)
{
    g_autoptr(GString) pending = g_string_new(NULL);
    size_t column_count = table->column_count;
    for (size_t column = 0; !table->has_earlier_rows && column < column_count; column++) {
        append_text(pending, table->columns[column].name);
        g_string_append_c(pending, column + 1 < column_count ? separator : '\n');
    }
    for (size_t row = 0, row_count = table_row_count(table); row < row_count; row++) {
        const struct value *values = table_row(table, row);
        for (size_t column = 0; column < column_count; column++) {
            if (values[column].type == VALUE_TEXT)
                append_text(pending, values[column].text);
            else if (values[column].type != VALUE_UNKNOWN)
                append_exact_number(pending, &values[column]);
            g_string_append_c(pending, column + 1 < column_count ? separator : '\n');
        }
        write_pending(pending, out, false);
    }
    write_pending(pending, out, true);
}

void table_write_csv(const struct table *table, FILE *out)
{
    write_separated(table, ',', out);
}

void table_write_tabbed(const struct table *table, FILE *out)
{
    write_separated(table, '\t', out);
}
