/* Writes the wire format of Protocol Buffers. */
#pragma once

#include "formats/varint.h"
#include "formats/vector.h"

enum wire_type {
    WIRE_VARINT = 0,
    WIRE_FIXED64 = 1,
    WIRE_LENGTH = 2,
    MAX_WIRE_VARINT_BYTES = 10,
};

/* These work on a pointer, which the compiler can keep in a register: any byte that is stored might
 * change a vector. Each returns what follows. */
HOT_INLINE uint8_t *wire_varint(uint8_t *to, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        *to++ = (uint8_t)(value | 0x80);
    *to = (uint8_t)value;
    return to + 1;
}

HOT_INLINE uint8_t *wire_key(uint8_t *to, unsigned field, enum wire_type type)
{
    return wire_varint(to, field << 3 | type);
}

HOT_INLINE uint8_t *wire_number(uint8_t *to, unsigned field, uint64_t value)
{
    return wire_varint(wire_key(to, field, WIRE_VARINT), value);
}

/* Starts an inner message, with one byte for its length. */
HOT_INLINE uint8_t *wire_open(uint8_t *to, unsigned field)
{
    return wire_key(to, field, WIRE_LENGTH) + 1;
}

/* Makes room for some numbers with their keys. wire_commit() adds what has been put there. */
HOT_INLINE uint8_t *wire_reserve(ByteVector *out, size_t field_count)
{
    VECTOR_RESERVE(*out, out->count + field_count * 2 * MAX_WIRE_VARINT_BYTES);
    return out->items + out->count;
}

HOT_INLINE size_t wire_commit(ByteVector *out, const uint8_t *end)
{
    return out->count = (size_t)(end - out->items);
}

HOT_INLINE void protobuf_number(ByteVector *out, unsigned field, uint64_t value)
{
    wire_commit(out, wire_number(wire_reserve(out, 1), field, value));
}

HOT_INLINE void protobuf_fixed64(ByteVector *out, unsigned field, uint64_t bits)
{
    uint8_t *to = wire_key(wire_reserve(out, 1), field, WIRE_FIXED64);
    store_u64(to, bits);
    wire_commit(out, to + sizeof bits);
}

/* Starts an inner message, and returns what protobuf_close() needs. */
HOT_INLINE size_t protobuf_open(ByteVector *out, unsigned field)
{
    return wire_commit(out, wire_open(wire_reserve(out, 1), field));
}

HOT_INLINE void protobuf_close(ByteVector *out, size_t start)
{
    size_t size_bytes = out->count - start;
    if (UNLIKELY(size_bytes >= 0x80)) {
        size_t more_bytes = (g_bit_storage(size_bytes) - 1) / 7;
        VECTOR_RESERVE(*out, out->count + more_bytes);
        memmove(out->items + start + more_bytes, out->items + start, size_bytes);
        out->count += more_bytes;
    }
    wire_varint(out->items + start - 1, size_bytes);
}

static inline void protobuf_text(ByteVector *out, unsigned field, const char *text)
{
    size_t start = protobuf_open(out, field);
    bytes_append(out, text, strlen(text));
    protobuf_close(out, start);
}
