#include "analysis/waits/time_queue.h"

#include "analysis/waits/wide_array.h"

_Static_assert(QUEUE_LOOKAHEAD + QUEUE_BLOCK_ITEMS <= QUEUE_LINE_SLOTS, "a block must fit in line");

static void give_back(struct time_queue *queue, struct queue_block *block)
{
    block->next = queue->spare_blocks;
    queue->spare_blocks = block;
}

void time_queue_init(struct time_queue *queue, size_t most_count)
{
    /* Only a bucket's first block is not full, and one bucket may be moving into others. */
    size_t block_count =
        most_count / QUEUE_BLOCK_ITEMS + MIN(most_count, (size_t)QUEUE_LEVELS * QUEUE_DIGITS) + 2;
    *queue = (struct time_queue){.blocks = wide_array_new(block_count, sizeof *queue->blocks)};
    while (block_count)
        give_back(queue, &queue->blocks[--block_count]);
}

void time_queue_release(struct time_queue *queue)
{
    free(queue->blocks);
}

/* Moves on to the earliest bucket, and takes its blocks. Those of one instant go one at a time. */
static struct queue_block *take_earliest(struct time_queue *queue)
{
    unsigned level = (unsigned)__builtin_ctzll(queue->used_levels);
    unsigned digit = (unsigned)__builtin_ctzll(queue->used_digits[level]);
    unsigned shift = level * QUEUE_DIGIT_BITS;
    queue->present_ns = ((queue->present_ns >> shift & -(uint64_t)QUEUE_DIGITS) | digit) << shift;
    struct queue_block **bucket = &queue->buckets[level][digit], *blocks = *bucket;
    *bucket = level ? NULL : g_steal_pointer(&blocks->next);
    if (!*bucket && !(queue->used_digits[level] &= queue->used_digits[level] - 1))
        queue->used_levels &= queue->used_levels - 1;
    return blocks;
}

void time_queue_fill_line(struct time_queue *queue)
{
    while (queue->line_count < QUEUE_LOOKAHEAD && queue->used_levels) {
        struct queue_block *block = take_earliest(queue);
        bool is_small = !block->next;
        for (struct queue_block *next; block; block = next) {
            __builtin_prefetch(next = block->next);
            for (size_t at = 0; at < block->count; at++) {
                if (is_small)
                    time_queue_join_line(queue, block->items[at]);
                else
                    time_queue_add(queue, block->items[at]);
            }
            give_back(queue, block);
        }
    }
}
