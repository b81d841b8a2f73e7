#include "formats/recording_encode.h"

#include "formats/checksum.h"

#include <stdlib.h>
#define ZSTD_STATIC_LINKING_ONLY
#include <zstd.h>

uint8_t *encode_shape(uint8_t *to, const struct shape_definition *shape)
{
    if (shape->place_count > 1)
        to = varint_put(encode_token(to, TOKEN_CALLERS), shape->place_count - 1);
    for (uint32_t index = 1; index < shape->place_count; index++)
        to = encode_place(to, shape->places[index]);
    to = encode_token(to, TOKEN_SHAPE);
    to = varint_put(to, shape->call);
    to = varint_put(to, shape->layout);
    to = encode_place(to, shape->places[0]);
    to = varint_put(to, shape->communicator);
    return varint_put(to, shape->operation);
}

static uint8_t *encode_bytes(uint8_t *to, const void *bytes, size_t size_bytes, size_t limit)
{
    size_bytes = size_bytes < limit ? size_bytes : limit;
    to = varint_put(to, size_bytes);
    return size_bytes ? mempcpy(to, bytes, size_bytes) : to;
}

static uint8_t *encode_text(uint8_t *to, const char *text, size_t limit)
{
    return encode_bytes(to, text, strnlen(text, limit), limit);
}

uint8_t *encode_call_definition(uint8_t *to, uint32_t id, enum call_class call_class,
                                const char *name)
{
    to = varint_put(varint_put(varint_put(to, DEFINITION_CALL), id), call_class);
    return encode_text(to, name, MAX_DEFINITION_TEXT);
}

uint8_t *encode_module_definition(uint8_t *to, uint32_t id, const uint8_t *build_id,
                                  size_t build_id_bytes, const char *path)
{
    to = varint_put(varint_put(to, DEFINITION_MODULE), id);
    to = encode_bytes(to, build_id, build_id_bytes, MAX_BUILD_ID_BYTES);
    return encode_text(to, path, MAX_DEFINITION_TEXT);
}

uint8_t *encode_text_definition(uint8_t *to, enum definition_type type, uint32_t id,
                                const char *name, const char *text)
{
    to = varint_put(varint_put(to, type), id);
    to = name ? encode_text(to, name, MAX_FUNCTION_NAME_BYTES) : to;
    return encode_text(to, text, MAX_DEFINITION_TEXT);
}

uint8_t *encode_communicator_definition(uint8_t *to, const struct communicator_definition *made)
{
    to = varint_put(to, DEFINITION_COMMUNICATOR);
    to = varint_put(to, made->id);
    to = varint_put(to, made->key);
    to = varint_put(to, made->size);
    to = varint_put(to, made->rank);
    to = varint_put(to, made->remote_size);
    to = varint_put(to, made->is_second_group);
    to = varint_put(to, made->has_world_order);
    return varint_put(to, made->made_time);
}

const char *stop_cause_text(int cause)
{
    return cause == STOPPED_AT_MAX_SIZE  ? "a rank's file has reached TRACE_MAX_SIZE"
           : cause == STOPPED_AT_RESERVE ? "the file system is nearly full"
                                         : strerror(cause);
}

void seal_recording_header(struct recording_header *header)
{
    memcpy(header->magic, RECORDING_MAGIC, sizeof header->magic);
    header->version = RECORDING_VERSION;
    header->checksum = CHECKSUM_AFTER(header);
}

void seal_chunk_header(struct chunk_header *header)
{
    header->magic = CHUNK_MAGIC;
    header->checksum = CHECKSUM_AFTER(header);
}

struct block_packer {
    ZSTD_CCtx *zstd;
    size_t capacity;
    uint8_t chunk[];
};

struct block_packer *block_packer_new(size_t max_block_bytes)
{
    size_t capacity = ZSTD_compressBound(max_block_bytes) + 1024;
    struct block_packer *packer = malloc(sizeof *packer + capacity);
    if (!packer)
        return NULL;
    packer->capacity = capacity;
    packer->zstd = ZSTD_createCCtx();
    if (!packer->zstd) {
        free(packer);
        return NULL;
    }
    /* Tokens either repeat at length or not at all, and times are noise. So look for long matches
     * with a long stride, and leave the rest to the Huffman coder. */
    ZSTD_CCtx_setParameter(packer->zstd, ZSTD_c_strategy, ZSTD_fast);
    ZSTD_CCtx_setParameter(packer->zstd, ZSTD_c_minMatch, 7);
    ZSTD_CCtx_setParameter(packer->zstd, ZSTD_c_hashLog, 12);
    ZSTD_CCtx_setParameter(packer->zstd, ZSTD_c_literalCompressionMode, 1);
    return packer;
}

void block_packer_free(struct block_packer *packer)
{
    if (packer)
        ZSTD_freeCCtx(packer->zstd);
    free(packer);
}

enum {
    TOKEN_SEARCH_STRIDE = 128,
    TIME_SEARCH_STRIDE = 1 << 16,
};

static uint8_t *pack_column(struct block_packer *packer, uint8_t *to, const uint8_t *column,
                            size_t size_bytes, int stride)
{
    ZSTD_CCtx_setParameter(packer->zstd, ZSTD_c_targetLength, stride);
    size_t room = (size_t)(packer->chunk + packer->capacity - to);
    size_t packed_bytes = ZSTD_compress2(packer->zstd, to, room, column, size_bytes);
    return ZSTD_isError(packed_bytes) ? NULL : to + packed_bytes;
}

const uint8_t *block_packer_pack(struct block_packer *packer, const struct block_content *content,
                                 size_t *chunk_bytes)
{
    uint8_t *payload = packer->chunk + sizeof(struct chunk_header);
    uint8_t *tokens = payload + sizeof(struct block_header);
    uint8_t *times =
        pack_column(packer, tokens, content->tokens, content->token_bytes, TOKEN_SEARCH_STRIDE);
    if (!times)
        return NULL;
    uint8_t *end =
        pack_column(packer, times, content->times, content->time_bytes, TIME_SEARCH_STRIDE);
    if (!end)
        return NULL;

    struct block_header block = {
        .packed_token_bytes = (uint32_t)(times - tokens),
        .token_bytes = (uint32_t)content->token_bytes,
        .time_bytes = (uint32_t)content->time_bytes,
        .position = content->position,
    };
    block.checksum = CHECKSUM_AFTER(&block);
    memcpy(payload, &block, sizeof block);

    struct chunk_header chunk = {
        .type = CHUNK_BLOCK,
        .stream = content->stream,
        .size_bytes = (uint32_t)(end - payload),
        .payload_checksum = checksum_of(payload, (size_t)(end - payload)),
    };
    seal_chunk_header(&chunk);
    memcpy(packer->chunk, &chunk, sizeof chunk);
    *chunk_bytes = (size_t)(end - packer->chunk);
    return packer->chunk;
}
