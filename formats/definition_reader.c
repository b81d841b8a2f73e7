#include "formats/definition_reader.h"

#include "formats/varint.h"

static bool take_bytes(struct block_reader *reader, const uint8_t **bytes, size_t *size_bytes)
{
    *size_bytes = varint_take(&reader->tokens);
    *bytes = reader->tokens;
    if (reader->tokens > reader->tokens_end ||
        *size_bytes > (size_t)(reader->tokens_end - reader->tokens))
        return false;
    reader->tokens += *size_bytes;
    return true;
}

static bool take_text(struct block_reader *reader, char **text)
{
    const uint8_t *bytes;
    size_t size_bytes;
    if (!take_bytes(reader, &bytes, &size_bytes))
        return false;
    *text = g_strndup((const char *)bytes, size_bytes);
    return true;
}

static bool take_module(struct block_reader *reader, struct definition *definition)
{
    const uint8_t *bytes;
    size_t size_bytes;
    if (!take_bytes(reader, &bytes, &size_bytes))
        return false;
    definition->build_id = build_id_text(bytes, size_bytes);
    return take_text(reader, &definition->text);
}

static bool take_communicator(struct block_reader *reader, struct communicator_definition *made)
{
    made->key = varint_take(&reader->tokens);
    made->size = varint_take(&reader->tokens);
    made->rank = varint_take(&reader->tokens);
    made->remote_size = varint_take(&reader->tokens);
    made->is_second_group = varint_take(&reader->tokens);
    made->has_world_order = varint_take(&reader->tokens);
    made->made_time = varint_take(&reader->tokens);
    return reader->tokens <= reader->tokens_end && made->rank < made->size &&
           made->size <= MAX_RANKS && made->remote_size <= MAX_RANKS;
}

static bool take_definition(struct block_reader *reader, struct definition *definition)
{
    uint64_t type = varint_take(&reader->tokens);
    definition->type = (enum definition_type)type;
    definition->id = definition->communicator.id = varint_take(&reader->tokens);
    if (definition->id == UINT64_MAX)
        return false;
    if (type == DEFINITION_CALL) {
        definition->call_class = (enum call_class)(varint_take(&reader->tokens) & UINT16_MAX);
        return definition->id <= MAX_CALL_ID && take_text(reader, &definition->text);
    }
    if (type == DEFINITION_MODULE)
        return take_module(reader, definition);
    if (type == DEFINITION_COMMUNICATOR)
        return take_communicator(reader, &definition->communicator);
    if ((type == DEFINITION_SCRIPT || type == DEFINITION_FACT) &&
        !take_text(reader, &definition->name))
        return false;
    return type <= DEFINITION_TOPOLOGY && take_text(reader, &definition->text);
}

bool definition_next(struct block_reader *reader, struct definition *definition)
{
    for (;;) {
        g_clear_pointer(&definition->text, g_free);
        g_clear_pointer(&definition->name, g_free);
        g_clear_pointer(&definition->build_id, g_free);
        while (reader->tokens == reader->tokens_end) {
            if (!block_reader_next(reader))
                return false;
        }
        if (take_definition(reader, definition))
            return true;
        block_reader_reject(reader);
    }
}

char *build_id_text(const uint8_t *bytes, size_t size_bytes)
{
    GString *text = g_string_sized_new(2 * size_bytes);
    for (size_t at = 0; at < size_bytes; at++) {
        g_string_append_c(text, "0123456789abcdef"[bytes[at] >> 4]);
        g_string_append_c(text, "0123456789abcdef"[bytes[at] & 15]);
    }
    return g_string_free(text, false);
}
