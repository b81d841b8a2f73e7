/* A priority queue for a loop that takes the earliest item and puts it back with a later time. A
 * heap of 100,000 items would wait for memory at each of its levels. Here an item goes into a
 * bucket for the first digit in which its time differs from the present, and a bucket is sorted
 * only when it is due. The next few items stand in line, so that the loop can look ahead. */
#pragma once

#include "analysis/waits/time_heap.h"

#include <stdbool.h>

enum {
    QUEUE_LOOKAHEAD = 16,
    QUEUE_LINE_SLOTS = 32,
    QUEUE_BLOCK_ITEMS = 15,
    QUEUE_DIGIT_BITS = 6,
    QUEUE_DIGITS = 1 << QUEUE_DIGIT_BITS,
    QUEUE_LEVELS = 64 / QUEUE_DIGIT_BITS + 1,
};

struct queue_block {
    size_t count;
    struct queue_block *next;
    struct timed items[QUEUE_BLOCK_ITEMS];
};

struct time_queue {
    struct timed line[QUEUE_LINE_SLOTS];
    size_t line_first;
    size_t line_count;
    int64_t line_end_ns; /* no item in a bucket is earlier */
    uint64_t present_ns;
    uint64_t used_levels; /* a bit for each */
    uint64_t used_digits[QUEUE_LEVELS];
    struct queue_block *buckets[QUEUE_LEVELS][QUEUE_DIGITS];
    struct queue_block *spare_blocks;
    struct queue_block *blocks;
};

void time_queue_init(struct time_queue *queue, size_t most_count);
void time_queue_release(struct time_queue *queue);
void time_queue_fill_line(struct time_queue *queue);

/* Before the first item is taken. No time is negative. */
HOT_INLINE void time_queue_add(struct time_queue *queue, struct timed item)
{
    uint64_t time_ns = (uint64_t)item.time_ns;
    unsigned level =
        (63 - (unsigned)__builtin_clzll((time_ns ^ queue->present_ns) | 1)) / QUEUE_DIGIT_BITS;
    unsigned digit = (time_ns >> level * QUEUE_DIGIT_BITS) % QUEUE_DIGITS;
    struct queue_block *block = queue->buckets[level][digit];
    if (UNLIKELY(!block || block->count == QUEUE_BLOCK_ITEMS)) {
        struct queue_block *spare = queue->spare_blocks;
        queue->spare_blocks = spare->next;
        spare->count = 0;
        spare->next = block;
        queue->buckets[level][digit] = block = spare;
        queue->used_digits[level] |= UINT64_C(1) << digit;
        queue->used_levels |= UINT64_C(1) << level;
    }
    block->items[block->count++] = item;
}

/* `place` is less than `line_count`. */
HOT_INLINE struct timed *time_queue_in_line(struct time_queue *queue, size_t place)
{
    return &queue->line[(queue->line_first + place) % QUEUE_LINE_SLOTS];
}

HOT_INLINE void time_queue_join_line(struct time_queue *queue, struct timed item)
{
    size_t place = queue->line_count++;
    for (; place && time_queue_in_line(queue, place - 1)->time_ns > item.time_ns; place--)
        *time_queue_in_line(queue, place) = *time_queue_in_line(queue, place - 1);
    *time_queue_in_line(queue, place) = item;
    queue->line_end_ns = MAX(queue->line_end_ns, item.time_ns);
}

/* Leaves QUEUE_LOOKAHEAD - 1 or more in line, if there are so many. False if it is empty. */
HOT_INLINE bool time_queue_take(struct time_queue *queue, struct timed *item)
{
    if (queue->line_count < QUEUE_LOOKAHEAD && queue->used_levels)
        time_queue_fill_line(queue);
    if (!queue->line_count)
        return false;
    queue->line_count--;
    *item = queue->line[queue->line_first++ % QUEUE_LINE_SLOTS];
    return true;
}

/* At most once after each time_queue_take(). */
HOT_INLINE void time_queue_put_back(struct time_queue *queue, struct timed item)
{
    if (item.time_ns < queue->line_end_ns ||
        (!queue->used_levels && queue->line_count < QUEUE_LOOKAHEAD))
        time_queue_join_line(queue, item);
    else
        time_queue_add(queue, item);
}
