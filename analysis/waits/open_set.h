/* What a sweep has seen one end of, by a number. Each item starts with its time. So that ends that
 * never come cannot fill the memory, the older half goes when there are too many. */
#pragma once

#include "formats/int_map.h"
#include "formats/vector.h"

enum {
    MAX_OPEN_ITEMS = 1 << 22,
};

/* Starts zeroed but for `item_bytes`. */
struct open_set {
    size_t item_bytes;
    struct int_map offset_by_key; /* from 1 */
    ByteVector items;
    VECTOR(int64_t) free_offsets;
};

void open_set_release(struct open_set *set);
int64_t open_set_grow(struct open_set *set);
void open_set_thin(struct open_set *set);

/* A new item is zeroed. The entry and its item are valid until the set next changes. */
HOT_INLINE void *open_set_get(struct open_set *set, size_t item_bytes, uint64_t key,
                              struct int_map_entry **entry)
{
    if (UNLIKELY(set->offset_by_key.count >= MAX_OPEN_ITEMS))
        open_set_thin(set);
    *entry = int_map_get(&set->offset_by_key, key & INT64_MAX);
    if ((*entry)->first)
        return set->items.items + (*entry)->first - 1;
    (*entry)->first = LIKELY(set->free_offsets.count)
                          ? set->free_offsets.items[--set->free_offsets.count]
                          : open_set_grow(set);
    return memset(set->items.items + (*entry)->first - 1, 0, item_bytes);
}

HOT_INLINE void open_set_remove(struct open_set *set, struct int_map_entry *entry)
{
    *VECTOR_ADD(set->free_offsets) = entry->first;
    int_map_remove(&set->offset_by_key, entry);
}
