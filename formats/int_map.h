/* A hash table from integers to pairs of integers, for loops that run once per event and cannot
 * afford GHashTable's calls. A zeroed map is empty. */
#pragma once

#include "formats/checksum.h"
#include "formats/compiler.h"

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

struct int_map_entry {
    uint64_t stored_key; /* the key plus 1, so that 0 is a free slot */
    int64_t first;
    int64_t second;
};

struct int_map {
    struct int_map_entry *entries;
    size_t capacity;
    size_t count;
    size_t most_count;
    unsigned shift;
};

void int_map_grow(struct int_map *map);
void int_map_clear(struct int_map *map);
void int_map_release(struct int_map *map);

HOT_INLINE size_t int_map_home(const struct int_map *map, uint64_t stored_key)
{
    return hash_top_bits(stored_key) >> map->shift;
}

HOT_INLINE struct int_map_entry *int_map_slot(const struct int_map *map, uint64_t key)
{
    size_t at = int_map_home(map, key + 1);
    while (UNLIKELY(map->entries[at].stored_key != key + 1 && map->entries[at].stored_key))
        at = (at + 1) & (map->capacity - 1);
    return &map->entries[at];
}

/* Entries move when the map changes. UINT64_MAX is no key. */
HOT_INLINE struct int_map_entry *int_map_find(const struct int_map *map, uint64_t key)
{
    struct int_map_entry *entry = map->count ? int_map_slot(map, key) : NULL;
    return entry && entry->stored_key ? entry : NULL;
}

/* Adds the key with zeros if it is new. */
HOT_INLINE struct int_map_entry *int_map_get(struct int_map *map, uint64_t key)
{
    if (UNLIKELY(map->count >= map->most_count))
        int_map_grow(map);
    struct int_map_entry *entry = int_map_slot(map, key);
    map->count += !entry->stored_key;
    entry->stored_key = key + 1;
    return entry;
}

HOT_INLINE void int_map_remove(struct int_map *map, struct int_map_entry *entry)
{
    size_t mask = map->capacity - 1, hole = (size_t)(entry - map->entries);
    for (size_t at = (hole + 1) & mask; map->entries[at].stored_key; at = (at + 1) & mask) {
        size_t home = int_map_home(map, map->entries[at].stored_key);
        if (((at - home) & mask) >= ((at - hole) & mask)) {
            map->entries[hole] = map->entries[at];
            hole = at;
        }
    }
    map->entries[hole] = (struct int_map_entry){0};
    map->count--;
}

static inline uint64_t int_map_key(const struct int_map_entry *entry)
{
    return entry->stored_key - 1;
}

/* The entry after `entry`, or the first after NULL, in no particular order. */
static inline struct int_map_entry *int_map_next(const struct int_map *map,
                                                 const struct int_map_entry *entry)
{
    for (size_t at = entry ? (size_t)(entry - map->entries) + 1 : 0; at < map->capacity; at++) {
        if (map->entries[at].stored_key)
            return &map->entries[at];
    }
    return NULL;
}
