#include "analysis/paraver/call_walk.h"

void call_walk_start(struct call_walk *walk, const struct timeline *timeline, uint32_t row,
                     unsigned parts)
{
    *walk = (struct call_walk){timeline, timeline_row(timeline, row), parts, .block = walk->block};
    walk->block.calls.count = 0;
}

bool call_walk_load(struct call_walk *walk)
{
    if (walk->next_block >= walk->row.blocks.count)
        return false;
    struct call_block_entry entry = row_block_entry(walk->timeline, &walk->row, walk->next_block++);
    call_block_read(&walk->block, walk->timeline, &entry, walk->parts);
    walk->at = walk->next_fold = walk->next_transfer = walk->next_collective = 0;
    return walk->block.calls.count > 0;
}

void call_walk_seek(struct call_walk *walk, int64_t time_ns)
{
    const struct call *calls = walk->block.calls.items;
    size_t count = walk->block.calls.count;
    if (walk->at < count && calls[walk->at].begin_ns <= time_ns &&
        time_ns < calls[count - 1].end_ns) {
        while (calls[walk->at].end_ns <= time_ns)
            walk->at++;
        return;
    }
    if (!count || time_ns < calls[0].begin_ns || time_ns >= calls[count - 1].end_ns) {
        walk->next_block = row_find_block(walk->timeline, &walk->row, time_ns);
        walk->block.calls.count = 0;
        call_walk_load(walk);
    }
    walk->at = call_block_find(&walk->block, time_ns);
    walk->next_fold = walk->next_transfer = walk->next_collective = 0;
}

int64_t call_walk_last_end_ns(const struct call_walk *walk)
{
    if (walk->at)
        return walk->block.calls.items[walk->at - 1].end_ns;
    uint64_t block = walk->next_block - (walk->block.calls.count > 0);
    return block ? row_block_entry(walk->timeline, &walk->row, block - 1).end_ns : 0;
}
