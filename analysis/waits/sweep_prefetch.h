/* Fetches from memory what the next rows in line will need: with many rows or messages, that is
 * most of a sweep's cost. */
#pragma once

#include "analysis/waits/sweep_state.h"
#include "analysis/waits/time_queue.h"
#include "formats/varint.h"

enum {
    /* Places in line. Each stage reads what the one before it has fetched. */
    RUNNER_PLACE = QUEUE_LOOKAHEAD - 2,
    SCRIPT_PLACE = 9,
    SENDS_PLACE = 4,
    LEAST_UNCACHED_SENDS = 2048,
    MOST_FETCHED_STEPS = 8,
};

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

HOT_INLINE void sweep_prefetch(const struct sweep *sweep, struct time_queue *queue)
{
    if (queue->line_count <= RUNNER_PLACE)
        return;
    const struct runner *runners = sweep->runners;
    const char *runner = (const char *)&runners[time_queue_in_line(queue, RUNNER_PLACE)->what];
    __builtin_prefetch(runner);
    __builtin_prefetch(runner + sizeof *runners - 1);
    const uint8_t *script = runners[time_queue_in_line(queue, SCRIPT_PLACE)->what].next;
    __builtin_prefetch(script);
    __builtin_prefetch(script + 64);
    if (sweep->sends.count >= LEAST_UNCACHED_SENDS)
        prefetch_sends(sweep, &runners[time_queue_in_line(queue, SENDS_PLACE)->what]);
}
