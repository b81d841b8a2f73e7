/* What flamegraph.pl reads: a stack, a space and its nanoseconds. */
#include "analysis/table/writers.h"

void table_write_folded(const struct table *table, FILE *out)
{
    g_autoptr(GString) pending = g_string_new(NULL);
    for (size_t row = 0, row_count = table_row_count(table); row < row_count; row++) {
        const struct value *values = table_row(table, row);
        g_string_append_printf(pending, "%s ", values[1].text);
        append_integer(pending, values[0].type ? values[0].number : 0);
        g_string_append_c(pending, '\n');
        write_pending(pending, out, row + 1 == row_count);
    }
}
