#include "formats/json_file.h"

#include "formats/draft_file.h"

#include <inttypes.h>

JsonNode *json_member(JsonNode *object, const char *name, GType type)
{
    JsonNode *found = object && JSON_NODE_HOLDS_OBJECT(object)
                          ? json_object_get_member(json_node_get_object(object), name)
                          : NULL;
    return found && json_node_get_value_type(found) == type ? found : NULL;
}

double json_real_member(JsonNode *object, const char *name)
{
    JsonNode *real = json_member(object, name, G_TYPE_DOUBLE),
             *number = real ? real : json_member(object, name, G_TYPE_INT64);
    return number ? json_node_get_double(number) : 0;
}

JsonNode *json_element(JsonNode *array, guint index)
{
    JsonArray *items = array && JSON_NODE_HOLDS_ARRAY(array) ? json_node_get_array(array) : NULL;
    return items && index < json_array_get_length(items) ? json_array_get_element(items, index)
                                                         : NULL;
}

bool json_file_read(const char *path, struct json_format format, JsonObjectForeach visit,
                    void *data, GError **error)
{
    if (!g_file_test(path, G_FILE_TEST_EXISTS))
        return true;
    g_autoptr(JsonParser) parser = json_parser_new();
    g_autoptr(GError) cause = NULL;
    if (!json_parser_load_from_file(parser, path, &cause))
        return fail(error, "%s: damaged: %s", path, cause->message);

    JsonNode *root = json_parser_get_root(parser);
    JsonNode *name = json_member(root, "format", G_TYPE_STRING);
    JsonNode *version = json_member(root, "version", G_TYPE_INT64);
    JsonNode *content = json_member(root, format.content, JSON_TYPE_OBJECT);
    if (version && json_node_get_int(version) > format.version)
        return fail(error, "%s: format version %" PRId64 " is newer than this Ranktape", path,
                    json_node_get_int(version));
    if (!name || !version || !content || !g_str_equal(json_node_get_string(name), format.name))
        return fail(error, "%s: not a file of Ranktape's %s", path, strchr(format.name, '-') + 1);
    json_object_foreach_member(json_node_get_object(content), visit, data);
    return true;
}

bool json_file_write(const char *path, struct json_format format, JsonObject *content,
                     GError **error)
{
    g_autoptr(JsonObject) top = json_object_new();
    json_object_set_string_member(top, "format", format.name);
    json_object_set_int_member(top, "version", format.version);
    json_object_set_object_member(top, format.content, content);
    g_autoptr(JsonNode) root = json_node_init_object(json_node_alloc(), top);
    g_autofree char *text = json_to_string(root, false);
    return draft_file_write_whole(path, text, strlen(text), error);
}

bool json_flag_member(JsonNode *object, const char *name)
{
    JsonNode *flag = json_member(object, name, G_TYPE_BOOLEAN);
    return flag && json_node_get_boolean(flag);
}
