/* For an array that is used at random: on large pages, if it is large and the system has them. */
#pragma once

#include <glib.h>
#include <stdlib.h>
#include <sys/mman.h>

enum {
    CACHE_LINE_BYTES = 64,
    LARGE_PAGE_BYTES = 2 << 20,
};

/* Zeroed. Release it with free(). */
static inline void *wide_array_new(size_t count, size_t item_bytes)
{
    size_t size_bytes = count * item_bytes;
    size_t alignment = size_bytes < LARGE_PAGE_BYTES ? CACHE_LINE_BYTES : LARGE_PAGE_BYTES;
    void *items = aligned_alloc(alignment, (size_bytes / alignment + 1) * alignment);
    if (!items)
        g_error("out of memory");
    if (alignment == LARGE_PAGE_BYTES)
        madvise(items, size_bytes, MADV_HUGEPAGE);
    return memset(items, 0, size_bytes);
}
