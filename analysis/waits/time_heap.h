/* A priority queue by time, for loops that run once per event. A zeroed one is empty; release it
 * with g_free(heap.items). */
#pragma once

#include "formats/vector.h"

#include <stdint.h>

struct timed {
    int64_t time_ns;
    uint64_t what;
};

struct time_heap {
    struct timed *items;
    size_t count;
    size_t capacity;
};

HOT_INLINE void time_heap_rise(struct time_heap *heap, size_t at, struct timed item)
{
    for (; at && item.time_ns < heap->items[(at - 1) / 2].time_ns; at = (at - 1) / 2)
        heap->items[at] = heap->items[(at - 1) / 2];
    heap->items[at] = item;
}

HOT_INLINE void time_heap_push(struct time_heap *heap, struct timed item)
{
    VECTOR_RESERVE(*heap, heap->count + 1);
    time_heap_rise(heap, heap->count++, item);
}

/* A new item mostly belongs near the bottom, so the hole goes there first, without branches. */
HOT_INLINE void time_heap_replace_first(struct time_heap *heap, struct timed item)
{
    struct timed *items = heap->items;
    size_t at = 0, child = 1;
    for (; child + 1 < heap->count; at = child, child = 2 * at + 1) {
        __builtin_prefetch(items + 4 * child + 3);
        child += items[child + 1].time_ns < items[child].time_ns;
        items[at] = items[child];
    }
    if (child < heap->count) {
        items[at] = items[child];
        at = child;
    }
    time_heap_rise(heap, at, item);
}

HOT_INLINE void time_heap_pop(struct time_heap *heap)
{
    if (--heap->count)
        time_heap_replace_first(heap, heap->items[heap->count]);
}
