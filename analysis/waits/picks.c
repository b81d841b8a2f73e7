#include "analysis/waits/picks.h"

void picks_keep(struct picks *picks, const struct pick *pick, int64_t priority)
{
    struct time_heap *heap = &picks->by_priority;
    if (heap->count < MAX_PICKS) {
        time_heap_push(heap, (struct timed){priority, picks->kept.count});
        *VECTOR_ADD(picks->kept) = *pick;
        return;
    }
    struct timed least = heap->items[0];
    picks->threshold_ns = MAX(picks->threshold_ns, MIN(least.time_ns, priority));
    if (priority > least.time_ns) {
        picks->kept.items[least.what] = *pick;
        time_heap_replace_first(heap, (struct timed){priority, least.what});
    }
}

void picks_release(struct picks *picks)
{
    g_free(picks->by_priority.items);
    g_free(picks->kept.items);
}
