#include "merger/pushes.h"

enum {
    MAX_PUSHES = 1 << 23,
};

void pushes_release(struct pushes *pushes)
{
    for (struct int_map_entry *entry = NULL; (entry = int_map_next(&pushes->by_rank, entry));)
        g_free((void *)entry->first);
    int_map_release(&pushes->by_rank);
}

static int compare_pushes(const void *left, const void *right)
{
    const struct push *one = left, *other = right;
    if (one->thread != other->thread)
        return one->thread < other->thread ? -1 : 1;
    if (one->from_ns != other->from_ns)
        return one->from_ns < other->from_ns ? -1 : 1;
    return (one->to_ns > other->to_ns) - (one->to_ns < other->to_ns);
}

bool pushes_set(struct pushes *pushes, uint32_t rank, PushVector *found)
{
    if (!found->count)
        return false;
    qsort(found->items, found->count, sizeof *found->items, compare_pushes);
    g_mutex_lock(&pushes->lock);
    struct int_map_entry *entry = int_map_get(&pushes->by_rank, rank);
    size_t old_count = (size_t)entry->second;
    size_t count = MIN(found->count, MAX_PUSHES - (pushes->count - old_count));
    bool differs = count != old_count;
    for (size_t index = 0; !differs && index < count; index++)
        differs = compare_pushes(found->items + index, (struct push *)entry->first + index);
    g_free((void *)entry->first);
    entry->first = (intptr_t)g_memdup2(found->items, count * sizeof *found->items);
    entry->second = (int64_t)count;
    pushes->count += count - old_count;
    g_mutex_unlock(&pushes->lock);
    found->count = 0;
    return differs;
}

struct push_cursor pushes_of_thread(const struct pushes *pushes, uint32_t rank, uint32_t thread)
{
    const struct int_map_entry *entry = int_map_find(&pushes->by_rank, rank);
    struct push_cursor cursor = {0};
    for (int64_t index = 0; entry && index < entry->second; index++) {
        const struct push *push = (const struct push *)entry->first + index;
        if (push->thread == thread) {
            cursor.next = cursor.next ? cursor.next : push;
            cursor.end = push + 1;
            cursor.is_active = true;
        }
    }
    return cursor;
}

int64_t push_cursor_move(struct push_cursor *cursor, int64_t end_ns)
{
    int64_t least_ns = 0;
    for (; cursor->next != cursor->end && cursor->next->from_ns <= end_ns; cursor->next++)
        least_ns = MAX(least_ns, cursor->next->to_ns);
    return least_ns;
}
