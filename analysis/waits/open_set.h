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
    uint64_t hash;
    int64_t time_ns;
};

struct open_set {
    uint8_t *slots;
    /* By slot: 0 if it is free, and else its item's open_set_tag(). They stay in the cache, so that
     * a search need not fetch the items that it passes. */
    uint8_t *tags;
    size_t mask;
    size_t count;
    size_t room; /* it grows past so many */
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

/* For an item that lies so many slots past its home. */
HOT_INLINE uint8_t open_set_tag(size_t distance)
{
    return (uint8_t)MIN(distance + 1, UINT8_MAX);
}

HOT_INLINE void open_set_prefetch(const struct open_set *set, size_t item_bytes, uint64_t hash)
{
    const uint8_t *home = (const uint8_t *)open_set_slot(set, item_bytes, hash >> set->shift);
    __builtin_prefetch(&set->tags[hash >> set->shift]);
    __builtin_prefetch(home);
    __builtin_prefetch(home + item_bytes);
}

/* A new item is zeroed. It is valid until the set next changes. */
HOT_INLINE void *open_set_get(struct open_set *set, size_t item_bytes, uint64_t hash)
{
    if (UNLIKELY(set->count > set->room))
        open_set_make_room(set, item_bytes);
    for (size_t distance = 0;; distance++) {
        size_t at = ((hash >> set->shift) + distance) & set->mask;
        struct open_item *item = open_set_slot(set, item_bytes, at);
        if (set->tags[at] == open_set_tag(distance) && item->hash == hash)
            return item;
        if (!set->tags[at]) {
            set->count++;
            set->tags[at] = open_set_tag(distance);
            memset(item, 0, item_bytes);
            item->hash = hash;
            return item;
        }
    }
}

HOT_INLINE void open_set_remove(struct open_set *set, size_t item_bytes, void *item)
{
    uint8_t *tags = set->tags;
    size_t mask = set->mask, hole = (size_t)((uint8_t *)item - set->slots) / item_bytes;
    for (size_t at = (hole + 1) & mask; tags[at]; at = (at + 1) & mask) {
        const struct open_item *next = open_set_slot(set, item_bytes, at);
        size_t gap = (at - hole) & mask;
        size_t distance =
            LIKELY(tags[at] < UINT8_MAX) ? tags[at] - 1U : (at - (next->hash >> set->shift)) & mask;
        if (distance >= gap) {
            memcpy(open_set_slot(set, item_bytes, hole), next, item_bytes);
            tags[hole] = open_set_tag(distance - gap);
            hole = at;
        }
    }
    tags[hole] = 0;
    set->count--;
}
