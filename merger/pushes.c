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
    return (one->from_ns > other->from_ns) - (one->from_ns < other->from_ns);
}

uint64_t pushes_add(struct pushes *pushes, uint32_t rank, PushVector *found)
{
    if (!found->count)
        return 0;
    g_mutex_lock(&pushes->lock);
    size_t added_count = MIN(found->count, MAX_PUSHES - pushes->count);
    struct int_map_entry *entry = int_map_get(&pushes->by_rank, rank);
    size_t count = (size_t)entry->second + added_count;
    if (added_count) {
        struct push *all = g_renew(struct push, (void *)entry->first, count);
        memcpy(all + entry->second, found->items, added_count * sizeof *all);
        qsort(all, count, sizeof *all, compare_pushes);
        entry->first = (intptr_t)all;
        entry->second = (int64_t)count;
        pushes->count += added_count;
    }
    g_mutex_unlock(&pushes->lock);
    found->count = 0;
    return added_count;
}

struct push_cursor pushes_of_thread(const struct pushes *pushes, uint32_t rank, uint32_t thread)
{
    const struct int_map_entry *entry = int_map_find(&pushes->by_rank, rank);
    struct push_cursor cursor = {INT64_MAX};
    for (int64_t index = 0; entry && index < entry->second; index++) {
        const struct push *push = (const struct push *)entry->first + index;
        if (push->thread == thread) {
            cursor.next = cursor.next ? cursor.next : push;
            cursor.end = push + 1;
            cursor.watch_from_ns = cursor.next->from_ns;
        }
    }
    return cursor;
}

int64_t push_cursor_move(struct push_cursor *cursor, int64_t end_ns, int64_t least_end_ns)
{
    int64_t moved_ns = MAX(end_ns, least_end_ns);
    for (; cursor->next != cursor->end && cursor->next->from_ns <= moved_ns; cursor->next++)
        moved_ns = MAX(moved_ns, cursor->next->to_ns);
    cursor->is_lagging = moved_ns > end_ns;
    cursor->watch_from_ns = cursor->is_lagging            ? INT64_MIN
                            : cursor->next != cursor->end ? cursor->next->from_ns
                                                          : INT64_MAX;
    return moved_ns;
}
