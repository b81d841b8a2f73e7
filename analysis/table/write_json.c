/* An array with an object for each row. Rows are streamed, since a tree of them would take many
 * times the table's memory; json-glib quotes the texts. */
#include "analysis/table/writers.h"

#include <json-glib/json-glib.h>

static const char *quoted(GHashTable *known, const char *text)
{
    char *json = g_hash_table_lookup(known, text);
    if (!json) {
        g_autoptr(JsonNode) node = json_node_init_string(json_node_alloc(), text);
        g_hash_table_insert(known, (char *)text, json = json_to_string(node, false));
    }
    return json;
}

void table_write_json(const struct table *table, FILE *out)
{
    g_autoptr(GHashTable) known = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_autoptr(GPtrArray) keys = g_ptr_array_new_with_free_func(g_free);
    for (size_t column = 0; column < table->column_count; column++)
        g_ptr_array_add(keys, g_strconcat(column ? ", " : "\n  {",
                                          quoted(known, table->columns[column].name), ": ", NULL));

    g_autoptr(GString) pending = g_string_new(table->has_earlier_rows ? "" : "[");
    for (size_t row = 0, row_count = table_row_count(table); row < row_count; row++) {
        const struct value *values = table_row(table, row);
        if (row || table->has_earlier_rows)
            g_string_append_c(pending, ',');
        for (size_t column = 0; column < table->column_count; column++) {
            g_string_append(pending, keys->pdata[column]);
            if (values[column].type == VALUE_TEXT)
                g_string_append(pending, quoted(known, values[column].text));
            else if (values[column].type == VALUE_UNKNOWN)
                g_string_append(pending, "null");
            else
                append_exact_number(pending, &values[column]);
        }
        g_string_append_c(pending, '}');
        write_pending(pending, out, false);
    }
    if (!table->has_later_rows)
        g_string_append(pending, "\n]\n");
    write_pending(pending, out, true);
}
