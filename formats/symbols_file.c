#include "formats/symbols_file.h"

#include "formats/draft_file.h"
#include "formats/file_io.h"

#include <inttypes.h>
#include <json-glib/json-glib.h>

#define FORMAT_NAME "ranktape-symbols"

enum {
    SYMBOLS_VERSION = 1,
};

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

static JsonNode *member(JsonNode *object, const char *name, GType type)
{
    JsonNode *found = object && JSON_NODE_HOLDS_OBJECT(object)
                          ? json_object_get_member(json_node_get_object(object), name)
                          : NULL;
    return found && json_node_get_value_type(found) == type ? found : NULL;
}

static void fill_symbol(struct symbol *symbol, JsonNode *saved)
{
    JsonNode *function = member(saved, "function", G_TYPE_STRING);
    JsonNode *file = member(saved, "file", G_TYPE_STRING);
    JsonNode *line = member(saved, "line", G_TYPE_INT64);
    JsonNode *outer = member(saved, "inlined_into", JSON_TYPE_OBJECT);
    JsonNode *definition = member(saved, "definition", G_TYPE_STRING);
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
    if (!g_file_test(path, G_FILE_TEST_EXISTS))
        return true;
    g_autoptr(JsonParser) parser = json_parser_new();
    g_autoptr(GError) cause = NULL;
    if (!json_parser_load_from_file(parser, path, &cause))
        return fail(error, "%s: damaged: %s", path, cause->message);

    JsonNode *root = json_parser_get_root(parser);
    JsonNode *format = member(root, "format", G_TYPE_STRING);
    JsonNode *version = member(root, "version", G_TYPE_INT64);
    JsonNode *symbols = member(root, "symbols", JSON_TYPE_OBJECT);
    if (version && json_node_get_int(version) > SYMBOLS_VERSION)
        return fail(error, "%s: format version %" PRId64 " is newer than this Ranktape", path,
                    json_node_get_int(version));
    if (!format || !version || !symbols || !g_str_equal(json_node_get_string(format), FORMAT_NAME))
        return fail(error, "%s: not a file of Ranktape's symbols", path);
    json_object_foreach_member(json_node_get_object(symbols), read_symbol, table);
    return true;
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
    g_autoptr(JsonObject) top = json_object_new();
    json_object_set_string_member(top, "format", FORMAT_NAME);
    json_object_set_int_member(top, "version", SYMBOLS_VERSION);
    json_object_set_object_member(top, "symbols", to_json(table));
    g_autoptr(JsonNode) root = json_node_init_object(json_node_alloc(), top);
    g_autofree char *text = json_to_string(root, false);

    CLEANUP(draft_file_release) struct draft_file draft = {0};
    if (!draft_file_create(&draft, path, error))
        return false;
    if (!write_at(draft.fd, text, strlen(text), 0))
        return fail_with_errno(error, path);
    return draft_file_commit(&draft, error);
}
