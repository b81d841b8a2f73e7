/* What a sweep has seen one end of, by a key. Unlike an int_map it holds whole items, so that one
 * fetch from memory finds each. So that ends that never come cannot fill the memory, the older half
 * goes when there are too many. */
#pragma once

#include "formats/checksum.h"
#include "formats/compiler.h"

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* Every item starts with these. */
struct open_item {
    uint64_t hash; /* odd; 0 in a free slot */
    int64_t time_ns;
};

struct open_set {
    uint8_t *slots;
    size_t mask;
    size_t count;
    unsigned shift;
    size_t most_count;
};

/* All calls on one set give the same `item_bytes`, which is a constant where they are inlined. */
void open_set_init(struct open_set *set, size_t item_bytes, size_t most_count);
void open_set_release(struct open_set *set);
void open_set_make_room(struct open_set *set, size_t item_bytes);

HOT_INLINE uint64_t open_set_hash(uint64_t major, uint64_t minor)
{
    return hash_top_bits(2 * (hash_top_bits(major) ^ minor) + 1);
}

HOT_INLINE struct open_item *open_set_slot(const struct open_set *set, size_t item_bytes, size_t at)
{
    return (struct open_item *)(set->slots + at * item_bytes);
}

HOT_INLINE void open_set_prefetch(const struct open_set *set, size_t item_bytes, uint64_t hash)
{
    const uint8_t *home = (const uint8_t *)open_set_slot(set, item_bytes, hash >> set->shift);
    __builtin_prefetch(home);
    __builtin_prefetch(home + item_bytes);
}

/* A new item is zeroed. It is valid until the set next changes. */
HOT_INLINE void *open_set_get(struct open_set *set, size_t item_bytes, uint64_t hash)
{
    if (UNLIKELY(3 * set->count > set->mask))
        open_set_make_room(set, item_bytes);
    for (size_t at = hash >> set->shift;; at = (at + 1) & set->mask) {
        struct open_item *item = open_set_slot(set, item_bytes, at);
        if (item->hash == hash)
            return item;
        if (!item->hash) {
            set->count++;
            memset(item, 0, item_bytes);
            item->hash = hash;
            return item;
        }
    }
}

HOT_INLINE void open_set_remove(struct open_set *set, size_t item_bytes, void *item)
{
    size_t mask = set->mask, hole = (size_t)((uint8_t *)item - set->slots) / item_bytes;
    for (size_t at = (hole + 1) & mask;; at = (at + 1) & mask) {
        const struct open_item *next = open_set_slot(set, item_bytes, at);
        if (!next->hash)
            break;
        if (((at - (next->hash >> set->shift)) & mask) >= ((at - hole) & mask)) {
            memcpy(open_set_slot(set, item_bytes, hole), next, item_bytes);
            hole = at;
        }
    }
    open_set_slot(set, item_bytes, hole)->hash = 0;
    set->count--;
}
