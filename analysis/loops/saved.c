#include "analysis/loops/saved.h"

#include "analysis/code/instruction.h"
#include "formats/json_file.h"

#include <inttypes.h>

static const struct json_format format = {"ranktape-loops", 1, "modules"};
static const enum result_table kept_tables[] = {RESULT_LOOPS, RESULT_ADVICE, RESULT_BLOCKS,
                                                RESULT_INSTRUCTIONS};

struct module_loops *module_loops_new(const char *stamp)
{
    struct module_loops *loops = g_new0(struct module_loops, 1);
    loops->stamp = g_strdup(stamp);
    results_init(&loops->results);
    return loops;
}

void module_loops_free(void *data)
{
    struct module_loops *loops = data;
    g_free(loops->stamp);
    int_map_release(&loops->addresses);
    results_release(&loops->results);
    g_free(loops);
}

SavedLoops *saved_loops_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, module_loops_free);
}

static struct value read_value(struct table *table, enum value_type type, JsonNode *node)
{
    GType found = node ? json_node_get_value_type(node) : G_TYPE_NONE;
    if (type == VALUE_TEXT && found == G_TYPE_STRING) {
        g_autofree char *text = printable_text(json_node_get_string(node), -1);
        return table_keep_text(table, text);
    }
    if (type == VALUE_TEXT || (found != G_TYPE_INT64 && found != G_TYPE_DOUBLE))
        return (struct value){0};
    return type == VALUE_REAL || type == VALUE_RATIO
               ? (struct value){type, .real = json_node_get_double(node)}
               : value_number(type, json_node_get_int(node));
}

/* Columns go by their names, so one that a later release adds is simply unknown. */
static void read_table(struct table *table, JsonNode *saved)
{
    JsonNode *names = json_member(saved, "columns", JSON_TYPE_ARRAY),
             *rows = json_member(saved, "rows", JSON_TYPE_ARRAY);
    g_autofree guint *places = g_new(guint, table->column_count);
    for (size_t column = 0; column < table->column_count; column++) {
        places[column] = G_MAXUINT;
        for (guint index = 0; json_element(names, index); index++) {
            JsonNode *name = json_element(names, index);
            if (JSON_NODE_HOLDS_VALUE(name) &&
                !g_strcmp0(json_node_get_string(name), table->columns[column].name))
                places[column] = index;
        }
    }
    for (guint row = 0; json_element(rows, row); row++) {
        for (size_t column = 0; column < table->column_count; column++)
            table_add(table, read_value(table, table->columns[column].type,
                                        json_element(json_element(rows, row), places[column])));
    }
}

static void read_address(G_GNUC_UNUSED JsonObject *all, const char *address, JsonNode *loop,
                         void *addresses)
{
    uint64_t key = g_ascii_strtoull(address, NULL, 16);
    if (key != NO_ADDRESS)
        int_map_get(addresses, key)->second =
            (int64_t)(json_node_get_value_type(loop) == G_TYPE_STRING
                          ? g_ascii_strtoull(json_node_get_string(loop), NULL, 16)
                          : NO_ADDRESS);
}

static void read_module(G_GNUC_UNUSED JsonObject *all, const char *key, JsonNode *module,
                        void *saved)
{
    JsonNode *stamp = json_member(module, "model", G_TYPE_STRING),
             *addresses = json_member(module, "addresses", JSON_TYPE_OBJECT);
    if (!stamp || !addresses || g_hash_table_contains(saved, key))
        return;
    struct module_loops *loops = module_loops_new(json_node_get_string(stamp));
    json_object_foreach_member(json_node_get_object(addresses), read_address, &loops->addresses);
    for (size_t index = 0; index < G_N_ELEMENTS(kept_tables); index++)
        read_table(&loops->results.tables[kept_tables[index]],
                   json_member(module, result_kinds[kept_tables[index]].name, JSON_TYPE_OBJECT));
    g_hash_table_insert(saved, g_strdup(key), loops);
}

bool saved_loops_read(SavedLoops *saved, const char *path, GError **error)
{
    return json_file_read(path, format, read_module, saved, error);
}

static JsonArray *row_to_json(const struct value *values, size_t count)
{
    JsonArray *row = json_array_new();
    for (size_t column = 0; column < count; column++) {
        struct value value = values[column];
        if (!value.type)
            json_array_add_null_element(row);
        else if (value.type == VALUE_TEXT)
            json_array_add_string_element(row, value.text);
        else if (value.type == VALUE_REAL || value.type == VALUE_RATIO)
            json_array_add_double_element(row, value.real);
        else
            json_array_add_int_element(row, value.number);
    }
    return row;
}

static JsonObject *table_to_json(const struct table *table)
{
    JsonArray *names = json_array_new(), *rows = json_array_new();
    for (size_t column = 0; column < table->column_count; column++)
        json_array_add_string_element(names, table->columns[column].name);
    for (size_t index = 0; index < table_row_count(table); index++)
        json_array_add_array_element(rows,
                                     row_to_json(table_row(table, index), table->column_count));
    JsonObject *saved = json_object_new();
    json_object_set_array_member(saved, "columns", names);
    json_object_set_array_member(saved, "rows", rows);
    return saved;
}

static void add_module(void *key, void *data, void *modules)
{
    const struct module_loops *loops = data;
    JsonObject *module = json_object_new(), *addresses = json_object_new();
    for (const struct int_map_entry *entry = NULL;
         (entry = int_map_next(&loops->addresses, entry));) {
        g_autofree char *address = g_strdup_printf("0x%" PRIx64, int_map_key(entry));
        g_autofree char *loop = g_strdup_printf("0x%" PRIx64, (uint64_t)entry->second);
        json_object_set_string_member(addresses, address,
                                      (uint64_t)entry->second == NO_ADDRESS ? NULL : loop);
    }
    json_object_set_string_member(module, "model", loops->stamp);
    json_object_set_object_member(module, "addresses", addresses);
    for (size_t index = 0; index < G_N_ELEMENTS(kept_tables); index++)
        json_object_set_object_member(module, result_kinds[kept_tables[index]].name,
                                      table_to_json(&loops->results.tables[kept_tables[index]]));
    json_object_set_object_member(modules, key, module);
}

bool saved_loops_write(SavedLoops *saved, const char *path, GError **error)
{
    JsonObject *modules = json_object_new();
    g_hash_table_foreach(saved, add_module, modules);
    return json_file_write(path, format, modules, error);
}
