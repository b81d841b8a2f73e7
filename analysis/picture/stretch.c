#include "analysis/picture/stretch.h"

/* Where the computing before this block starts. */
static int64_t end_before(const struct timeline *timeline, const struct timeline_row *row,
                          uint64_t block_index)
{
    return block_index ? row_block_entry(timeline, row, block_index - 1).end_ns : row->begin_ns;
}

struct stretch stretch_at(const struct timeline *timeline, const struct timeline_row *row,
                          int64_t time_ns, struct call_block *block, unsigned parts)
{
    if (time_ns < row->begin_ns)
        return (struct stretch){KIND_UNRECORDED, 0, row->begin_ns};
    struct stretch after_all = {KIND_UNRECORDED, row->end_ns, timeline->header.duration_ns};
    uint64_t block_index = row_find_block(timeline, row, time_ns);
    if (time_ns >= row->end_ns)
        return after_all;
    if (block_index == row->blocks.count)
        return (struct stretch){KIND_COMPUTING, end_before(timeline, row, block_index),
                                row->end_ns};
    struct call_block_entry entry = row_block_entry(timeline, row, block_index);
    if (time_ns < entry.begin_ns)
        return (struct stretch){KIND_COMPUTING, end_before(timeline, row, block_index),
                                entry.begin_ns};

    call_block_read(block, timeline, &entry, parts | PART_CALLS);
    size_t index = call_block_find(block, time_ns);
    if (index == block->calls.count)
        return after_all;
    const struct call *call = &block->calls.items[index];
    if (index && time_ns < call->begin_ns)
        return (struct stretch){KIND_COMPUTING, call[-1].end_ns, call->begin_ns};
    uint32_t kind = timeline->sites[call->site].kind;
    return (struct stretch){kind,  call->begin_ns,          call->end_ns, kind >= KIND_FIRST_CALL,
                            index, entry.first_call + index};
}
