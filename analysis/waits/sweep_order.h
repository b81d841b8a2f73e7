/* The rows by the ends of their steps. The next few are kept in line, so that what they will need
 * can be fetched from memory ahead of them: with many rows or messages, that is most of the cost.
 */
#pragma once

#include "analysis/waits/sweep_state.h"
#include "analysis/waits/time_heap.h"
#include "formats/varint.h"

enum {
    ORDER_SLOTS = 8,
    LEAST_UNCACHED_SENDS = 2048,
    MOST_FETCHED_STEPS = 8,
};

struct order {
    struct timed next[ORDER_SLOTS];
    size_t first;
    size_t count;
    struct time_heap later;
};

HOT_INLINE struct timed *order_at(struct order *order, size_t place)
{
    return &order->next[(order->first + place) % ORDER_SLOTS];
}

HOT_INLINE struct timed order_take(struct order *order)
{
    order->count--;
    return order->next[order->first++ % ORDER_SLOTS];
}

HOT_INLINE void order_refill(struct order *order)
{
    *order_at(order, order->count++) = order->later.items[0];
    time_heap_pop(&order->later);
}

/* After order_take(). */
HOT_INLINE void order_put(struct order *order, struct timed item)
{
    size_t place = order->count++;
    if (order->later.count && order->later.items[0].time_ns <= item.time_ns) {
        *order_at(order, place) = order->later.items[0];
        time_heap_replace_first(&order->later, item);
        return;
    }
    for (; place && order_at(order, place - 1)->time_ns > item.time_ns; place--)
        *order_at(order, place) = *order_at(order, place - 1);
    *order_at(order, place) = item;
}

HOT_INLINE void prefetch_send(const struct sweep *sweep, uint64_t row, uint64_t sent_ns)
{
    open_set_prefetch(&sweep->sends, sizeof(struct open_send), open_set_hash(row, sent_ns));
}

/* Returns the list's end, or NULL at an entry that is no message's. */
HOT_INLINE const uint8_t *prefetch_list(const struct sweep *sweep, const uint8_t *from,
                                        uint64_t row, uint64_t begin_ns, uint64_t end_ns)
{
    for (uint64_t entry; (entry = varint_take(&from));) {
        uint64_t number = entry <= NEED_DELIVERY ? varint_take(&from) : 0;
        if (entry == DEED_SEND || entry == NEED_DELIVERY) {
            prefetch_send(sweep, row, entry == DEED_SEND ? begin_ns : end_ns - number);
        } else if (entry == DEED_POST || entry == NEED_RECEIVE) {
            prefetch_send(sweep, number, end_ns - varint_take(&from));
            varint_take(&from);
        } else {
            return NULL;
        }
    }
    return from;
}

/* Reads ahead as far as the runner will go in its next turn. */
HOT_INLINE void prefetch_sends(const struct sweep *sweep, const struct runner *runner)
{
    uint64_t row = runner->begin.real.row, end_ns = (uint64_t)runner->end_ns, head = 0;
    const uint8_t *from = runner->flags & STEP_HAS_NEEDS
                              ? prefetch_list(sweep, runner->next, row, 0, end_ns)
                              : runner->next;
    for (int count = 0;
         from && from < runner->end && !(head & STEP_HAS_NEEDS) && count < MOST_FETCHED_STEPS;
         count++) {
        head = varint_take(&from);
        uint64_t begin_ns = end_ns + varint_take(&from);
        end_ns = begin_ns + varint_take(&from);
        if (head & STEP_SKIPS_CALLS)
            varint_take(&from);
        if (head & STEP_CHANGES_WORK)
            varint_take(&from);
        if (head & STEP_HAS_DEEDS)
            from = prefetch_list(sweep, from, row, begin_ns, end_ns);
    }
}

HOT_INLINE void order_prefetch(struct order *order, const struct sweep *sweep)
{
    if (order->count < ORDER_SLOTS - 1)
        return;
    const char *last = (const char *)&sweep->runners[order_at(order, ORDER_SLOTS - 2)->what];
    __builtin_prefetch(last);
    __builtin_prefetch(last + sizeof(struct runner) - 1);
    const uint8_t *script = sweep->runners[order_at(order, ORDER_SLOTS / 2)->what].next;
    __builtin_prefetch(script);
    __builtin_prefetch(script + 64);
    if (sweep->sends.count >= LEAST_UNCACHED_SENDS)
        prefetch_sends(sweep, &sweep->runners[order_at(order, ORDER_SLOTS / 4)->what]);
}
