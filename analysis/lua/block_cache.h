/* Lua's allocator. Each event is a small block, and the collector frees hundreds at a time, which
 * is more than malloc keeps at hand. */
#pragma once

#include <stddef.h>

enum {
    MAX_CACHED_BLOCK_BYTES = 160,
};

/* A zeroed one is empty. */
struct block_cache {
    void *free_lists[MAX_CACHED_BLOCK_BYTES + 1]; /* by size; a block starts with the next */
    size_t size_bytes;
};

/* A lua_Alloc, whose `data` is the cache. */
void *block_cache_resize(void *data, void *block, size_t old_bytes, size_t new_bytes);
void block_cache_release(struct block_cache *cache);
