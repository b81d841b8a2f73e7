/* XXH3, compiled in, so that the tracer needs no library for it. */
#pragma once

#include <stddef.h>
#include <stdint.h>

uint64_t hash_bytes(const void *bytes, size_t size_bytes, uint64_t seed);

static inline uint32_t checksum_of(const void *bytes, size_t size_bytes)
{
    return (uint32_t)hash_bytes(bytes, size_bytes, 0);
}

static inline uint64_t hash_number(uint64_t number, uint64_t seed)
{
    return hash_bytes(&number, sizeof number, seed);
}

/* One multiplication, for hot paths. Only its top bits are well mixed. */
static inline uint64_t hash_top_bits(uint64_t number)
{
    return number * 0x9e3779b97f4a7c15ULL;
}

/* The checksum of what follows the `checksum` member of `*structure`. */
#define CHECKSUM_AFTER(structure)                                                                  \
    checksum_of(&(structure)->checksum + 1, (size_t)((const char *)((structure) + 1) -             \
                                                     (const char *)(&(structure)->checksum + 1)))
