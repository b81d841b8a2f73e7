/* Writes the wire format of Protocol Buffers. */
#pragma once

#include "formats/vector.h"

#include <stdint.h>

enum wire_type {
    WIRE_VARINT = 0,
    WIRE_FIXED64 = 1,
    WIRE_LENGTH = 2,
    MAX_WIRE_VARINT_BYTES = 10,
};

HOT_INLINE size_t wire_varint(uint8_t *to, uint64_t value)
{
    size_t count = 0;
    for (; value >= 0x80; value >>= 7)
        to[count++] = (uint8_t)(value | 0x80);
    to[count] = (uint8_t)value;
    return count + 1;
}

/* Leaves room for one number. */
HOT_INLINE void wire_key(ByteVector *out, unsigned field, enum wire_type type)
{
    VECTOR_RESERVE(*out, out->count + 2 * (size_t)MAX_WIRE_VARINT_BYTES);
    out->count += wire_varint(out->items + out->count, field << 3 | type);
}

HOT_INLINE void protobuf_number(ByteVector *out, unsigned field, uint64_t value)
{
    wire_key(out, field, WIRE_VARINT);
    out->count += wire_varint(out->items + out->count, value);
}

HOT_INLINE void protobuf_fixed64(ByteVector *out, unsigned field, uint64_t bits)
{
    wire_key(out, field, WIRE_FIXED64);
    bytes_append(out, &(uint64_t){GUINT64_TO_LE(bits)}, sizeof bits);
}

/* Starts an inner message, and returns what protobuf_close() needs. */
HOT_INLINE size_t protobuf_open(ByteVector *out, unsigned field)
{
    wire_key(out, field, WIRE_LENGTH);
    return ++out->count;
}

HOT_INLINE void protobuf_close(ByteVector *out, size_t start)
{
    uint8_t length[MAX_WIRE_VARINT_BYTES];
    size_t size_bytes = out->count - start, more_bytes = wire_varint(length, size_bytes) - 1;
    out->items[start - 1] = length[0];
    if (LIKELY(!more_bytes))
        return;
    VECTOR_RESERVE(*out, out->count + more_bytes);
    memmove(out->items + start + more_bytes, out->items + start, size_bytes);
    memcpy(out->items + start, length + 1, more_bytes);
    out->count += more_bytes;
}

static inline void protobuf_text(ByteVector *out, unsigned field, const char *text)
{
    size_t start = protobuf_open(out, field);
    bytes_append(out, text, strlen(text));
    protobuf_close(out, start);
}
