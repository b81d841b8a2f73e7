/* Unsigned integers of 1 to 9 bytes. The first byte's trailing zeros count the bytes that follow,
 * so one load reads any of them. Both directions touch up to VARINT_SLACK bytes. */
#pragma once

#include "formats/compiler.h"

#include <stdint.h>
#include <string.h>

enum {
    VARINT_SLACK = 9,
    VARINT_ONE_BYTE_LIMIT = 128,
};

HOT_INLINE uint64_t load_u64(const uint8_t *from)
{
    uint64_t word;
    memcpy(&word, from, sizeof word);
    return word;
}

HOT_INLINE void store_u64(uint8_t *to, uint64_t word)
{
    memcpy(to, &word, sizeof word);
}

HOT_INLINE uint8_t *varint_put(uint8_t *to, uint64_t value)
{
    if (LIKELY(value < VARINT_ONE_BYTE_LIMIT)) {
        *to = (uint8_t)(value * 2 + 1);
        return to + 1;
    }
    if (LIKELY(value < 1U << 21)) {
        unsigned more_bytes = 1 + (value >= 1U << 14);
        store_u64(to, (value * 2 + 1) << more_bytes);
        return to + 1 + more_bytes;
    }
    if (UNLIKELY(value >> 56)) {
        *to = 0;
        store_u64(to + 1, value);
        return to + 9;
    }
    unsigned more_bytes = (63 - (unsigned)__builtin_clzll(value)) / 7;
    store_u64(to, (value * 2 + 1) << more_bytes);
    return to + 1 + more_bytes;
}

HOT_INLINE uint64_t varint_take(const uint8_t **from)
{
    uint64_t word = load_u64(*from);
    if (LIKELY(word & 1)) {
        *from += 1;
        return (word & 0xff) >> 1;
    }
    if (UNLIKELY(!(word & 0xff))) {
        *from += 9;
        return load_u64(*from - 8);
    }
    unsigned size_bytes = (unsigned)__builtin_ctzll(word) + 1;
    *from += size_bytes;
    return word << (64 - 8 * size_bytes) >> (64 - 7 * size_bytes);
}

HOT_INLINE uint8_t *varint_put_signed(uint8_t *to, int64_t value)
{
    return varint_put(to, (uint64_t)value << 1 ^ (uint64_t)(value >> 63));
}

HOT_INLINE int64_t varint_take_signed(const uint8_t **from)
{
    uint64_t folded = varint_take(from);
    return (int64_t)(folded >> 1 ^ -(folded & 1));
}
