#include "formats/symbols_file.h"

#include "formats/json_file.h"

#include <inttypes.h>

static const struct json_format format = {"ranktape-symbols", 1, "symbols"};

static void free_symbol(void *data)
{
    for (struct symbol *symbol = data, *outer; symbol; symbol = outer) {
        outer = symbol->inlined_into;
        g_free(symbol->function);
        g_free(symbol->file);
        g_free(symbol->definition);
        g_free(symbol);
    }
}

SymbolTable *symbol_table_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_symbol);
}

static struct symbol *get(SymbolTable *table, const char *place)
{
    struct symbol *symbol = g_hash_table_lookup(table, place);
    if (!symbol)
        g_hash_table_insert(table, g_strdup(place), symbol = g_new0(struct symbol, 1));
    return symbol;
}

struct symbol *symbol_table_get(SymbolTable *table, const char *module, uint64_t offset)
{
    g_autofree char *name = printable_text(module, -1);
    g_autofree char *place = g_strdup_printf("%s+0x%" PRIx64, name, offset);
    return get(table, place);
}

static void fill_symbol(struct symbol *symbol, JsonNode *saved)
{
    JsonNode *function = json_member(saved, "function", G_TYPE_STRING);
    JsonNode *file = json_member(saved, "file", G_TYPE_STRING);
    JsonNode *line = json_member(saved, "line", G_TYPE_INT64);
    JsonNode *outer = json_member(saved, "inlined_into", JSON_TYPE_OBJECT);
    JsonNode *definition = json_member(saved, "definition", G_TYPE_STRING);
    if (definition && !symbol->definition)
        symbol->definition = json_node_dup_string(definition);
    if (function && !symbol->function)
        symbol->function = json_node_dup_string(function);
    if (file && line && !symbol->file) {
        symbol->file = json_node_dup_string(file);
        symbol->line = (uint32_t)json_node_get_int(line);
    }
    if (outer && !symbol->inlined_into)
        fill_symbol(symbol->inlined_into = g_new0(struct symbol, 1), outer);
}

static void read_symbol(JsonObject *symbols, const char *place, JsonNode *saved, void *table)
{
    (void)symbols;
    fill_symbol(get(table, place), saved);
}

bool symbols_file_read(const char *path, SymbolTable *table, GError **error)
{
    return json_file_read(path, format, read_symbol, table, error);
}

static JsonObject *symbol_to_json(const struct symbol *symbol)
{
    JsonObject *saved = json_object_new();
    if (symbol->function)
        json_object_set_string_member(saved, "function", symbol->function);
    if (symbol->file) {
        json_object_set_string_member(saved, "file", symbol->file);
        json_object_set_int_member(saved, "line", symbol->line);
    }
    if (symbol->definition)
        json_object_set_string_member(saved, "definition", symbol->definition);
    if (symbol->inlined_into)
        json_object_set_object_member(saved, "inlined_into", symbol_to_json(symbol->inlined_into));
    return saved;
}

static JsonObject *to_json(SymbolTable *table)
{
    JsonObject *symbols = json_object_new();
    g_autoptr(GList) places = g_list_sort(g_hash_table_get_keys(table), (GCompareFunc)strcmp);
    for (GList *place = places; place; place = place->next) {
        const struct symbol *symbol = g_hash_table_lookup(table, place->data);
        if (symbol->function || symbol->file)
            json_object_set_object_member(symbols, place->data, symbol_to_json(symbol));
    }
    return symbols;
}

bool symbols_file_write(const char *path, SymbolTable *table, GError **error)
{
    return json_file_write(path, format, to_json(table), error);
}
