/* Writes the parts of a recording into memory. Needs only libc and zstd. */
#pragma once

#include "formats/recording_layout.h"
#include "formats/varint.h"

#include <stddef.h>

enum {
    /* Room for a shape with its callers, an entry, counters, a completion and a leave together. */
    TOKEN_RESERVE_BYTES = 1024,
    MAX_DEFINITION_TEXT = 4096,
    MAX_BUILD_ID_BYTES = 64,
    MAX_FUNCTION_NAME_BYTES = 256,
    MAX_DEFINITION_BYTES = MAX_DEFINITION_TEXT + MAX_FUNCTION_NAME_BYTES + 128,
};

/* The constant part of a call. */
struct shape_definition {
    uint32_t call;
    uint32_t layout;
    uint32_t operation;
    uint64_t communicator;
    uint32_t place_count;
    struct code_place places[MAX_CALLERS]; /* the call site, and then its callers */
};

HOT_INLINE uint8_t *encode_token(uint8_t *to, enum token token)
{
    return varint_put(to, token);
}

HOT_INLINE uint8_t *encode_transfer(uint8_t *to, int peer, int tag, uint64_t size_bytes)
{
    to = varint_put(to, (uint32_t)peer + PEER_BIAS);
    to = varint_put(to, (uint32_t)tag + TAG_BIAS);
    return varint_put(to, size_bytes);
}

/* `ordinal_step` counts from the last collective of the same shape, or from 0. */
HOT_INLINE uint8_t *encode_collective(uint8_t *to, uint64_t ordinal_step, int root,
                                      uint64_t sent_bytes, uint64_t received_bytes)
{
    to = varint_put(to, ordinal_step);
    to = varint_put(to, (uint32_t)root + PEER_BIAS);
    to = varint_put(to, sent_bytes);
    return varint_put(to, received_bytes);
}

HOT_INLINE uint8_t *encode_move(uint8_t *to, int peer, uint64_t given_bytes, uint64_t taken_bytes)
{
    return varint_put(varint_put(varint_put(to, (uint32_t)peer + PEER_BIAS), given_bytes),
                      taken_bytes);
}

/* A stream's own requests are written as how far back they were opened, which repeats. Both
 * arguments are names: of the next request that the stream would open, and of the one to write. */
HOT_INLINE uint8_t *encode_request(uint8_t *to, uint64_t next_name, uint64_t name)
{
    if (LIKELY((name ^ next_name) >> REQUEST_NUMBER_BITS == 0))
        return varint_put(to, (next_name - name) & REQUEST_NUMBER_MASK);
    to = varint_put(varint_put(to, 0), name >> REQUEST_NUMBER_BITS);
    return varint_put(to, name & REQUEST_NUMBER_MASK);
}

static inline uint8_t *encode_place(uint8_t *to, struct code_place place)
{
    return varint_put(varint_put(to, place.module), place.offset);
}

uint8_t *encode_shape(uint8_t *to, const struct shape_definition *shape);

/* Each needs MAX_DEFINITION_BYTES, and cuts longer text. */
uint8_t *encode_call_definition(uint8_t *to, uint32_t id, enum call_class call_class,
                                const char *name);
uint8_t *encode_module_definition(uint8_t *to, uint32_t id, const uint8_t *build_id,
                                  size_t build_id_bytes, const char *path);
/* `name` is NULL for the types that have only a text. */
uint8_t *encode_text_definition(uint8_t *to, enum definition_type type, uint32_t id,
                                const char *name, const char *text);
uint8_t *encode_communicator_definition(uint8_t *to, const struct communicator_definition *made);

const char *stop_cause_text(int cause);

/* Each fills in the magic and the checksum. */
void seal_recording_header(struct recording_header *header);
void seal_chunk_header(struct chunk_header *header);

struct block_content {
    uint16_t stream;
    struct block_position position;
    const uint8_t *tokens;
    size_t token_bytes;
    const uint8_t *times;
    size_t time_bytes;
};

/* Takes blocks of up to `max_block_bytes` in both columns together. NULL without memory. */
struct block_packer *block_packer_new(size_t max_block_bytes);
void block_packer_free(struct block_packer *packer);

/* Returns the whole chunk, which lasts until the next call, or NULL without memory. */
const uint8_t *block_packer_pack(struct block_packer *packer, const struct block_content *content,
                                 size_t *chunk_bytes);
