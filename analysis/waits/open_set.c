#include "analysis/waits/open_set.h"

void open_set_release(struct open_set *set)
{
    int_map_release(&set->offset_by_key);
    g_free(set->items.items);
    g_free(set->free_offsets.items);
}

int64_t open_set_grow(struct open_set *set)
{
    set->items.count += set->item_bytes;
    VECTOR_RESERVE(set->items, set->items.count);
    return (int64_t)(set->items.count - set->item_bytes) + 1;
}

static double time_of(const struct open_set *set, const struct int_map_entry *entry)
{
    return (double)*(const int64_t *)(set->items.items + entry->first - 1);
}

void open_set_thin(struct open_set *set)
{
    struct int_map old = set->offset_by_key;
    double mean_ns = 0;
    for (const struct int_map_entry *entry = NULL; (entry = int_map_next(&old, entry));)
        mean_ns += time_of(set, entry) / (double)old.count;
    set->offset_by_key = (struct int_map){0};
    while (set->offset_by_key.capacity < old.capacity)
        int_map_grow(&set->offset_by_key);
    for (const struct int_map_entry *entry = NULL; (entry = int_map_next(&old, entry));) {
        if (time_of(set, entry) > mean_ns && set->offset_by_key.count < old.count * 3 / 4)
            *int_map_get(&set->offset_by_key, int_map_key(entry)) = *entry;
        else
            *VECTOR_ADD(set->free_offsets) = entry->first;
    }
    int_map_release(&old);
}
