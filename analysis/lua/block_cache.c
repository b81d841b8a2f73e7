#include "analysis/lua/block_cache.h"

#include <stdlib.h>

enum {
    MAX_CACHE_BYTES = 4 << 20,
};

static void *take(struct block_cache *cache, size_t size_bytes)
{
    void **block = cache->free_lists[size_bytes];
    cache->free_lists[size_bytes] = *block;
    cache->size_bytes -= size_bytes;
    return block;
}

void *block_cache_resize(void *data, void *block, size_t old_bytes, size_t new_bytes)
{
    struct block_cache *cache = data;
    if (new_bytes) {
        if (!block && new_bytes <= MAX_CACHED_BLOCK_BYTES && cache->free_lists[new_bytes])
            return take(cache, new_bytes);
        return realloc(block, new_bytes);
    }
    if (block && old_bytes >= sizeof block && old_bytes <= MAX_CACHED_BLOCK_BYTES &&
        cache->size_bytes < MAX_CACHE_BYTES) {
        *(void **)block = cache->free_lists[old_bytes];
        cache->free_lists[old_bytes] = block;
        cache->size_bytes += old_bytes;
    } else {
        free(block);
    }
    return NULL;
}

void block_cache_release(struct block_cache *cache)
{
    for (size_t size_bytes = 0; size_bytes <= MAX_CACHED_BLOCK_BYTES; size_bytes++) {
        while (cache->free_lists[size_bytes])
            free(take(cache, size_bytes));
    }
}
