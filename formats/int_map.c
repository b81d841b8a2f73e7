#include "formats/int_map.h"

enum {
    FIRST_CAPACITY_BITS = 4,
    LARGE_CAPACITY = 1 << 18,
};

void int_map_grow(struct int_map *map)
{
    struct int_map old = *map;
    map->shift = old.capacity ? old.shift - 1 : 64 - FIRST_CAPACITY_BITS;
    map->capacity = (size_t)1 << (64 - map->shift);
    /* A search in a large one waits for memory, and a step to the next slot adds little to that. */
    map->most_count = map->capacity / (map->capacity < LARGE_CAPACITY ? 3 : 2);
    map->entries = g_new0(struct int_map_entry, map->capacity);
    for (struct int_map_entry *entry = NULL; (entry = int_map_next(&old, entry));)
        *int_map_slot(map, int_map_key(entry)) = *entry;
    g_free(old.entries);
}

void int_map_release(struct int_map *map)
{
    g_free(map->entries);
    *map = (struct int_map){0};
}

void int_map_clear(struct int_map *map)
{
    /* Keeping a table that has become far too large would make every later clearing slow. */
    if (map->count * 16 < map->capacity)
        int_map_release(map);
    else if (map->count)
        memset(map->entries, 0, map->capacity * sizeof *map->entries);
    map->count = 0;
}
