/* Writes one row's calls and series into a timeline, block by block. */
#pragma once

#include "formats/series.h"
#include "formats/totals.h"

struct open_series {
    enum series_type type;
    uint32_t index;
    struct series_writer writer;
};

/* A zeroed one is ready for row_writer_start(), and keeps its memory from one row to the next. */
struct row_writer {
    struct append_file *file;
    struct timeline_row row;
    struct call_block block;
    struct totals totals;
    struct totals summed; /* for row_writer_sum_up() */
    VECTOR(struct call_block_entry) entries;
    struct call_block_entry next_entry;
    VECTOR(struct open_series) series;
    ByteVector scratch;
};

void row_writer_start(struct row_writer *writer, struct append_file *file, uint32_t rank,
                      uint32_t thread);
void row_writer_release(struct row_writer *writer);
void row_writer_flush(struct row_writer *writer);

void row_writer_add_event(struct row_writer *writer, enum series_type type, uint32_t index,
                          struct event event);

/* Both gather what a foreign trace says of a summed stretch. No amount may be negative. */
void row_writer_sum_calls(struct row_writer *writer, uint32_t kind, int64_t count, int64_t time_ns);
void row_writer_sum_sends(struct row_writer *writer, uint32_t receiver, int64_t count,
                          int64_t size_bytes);

/* Makes the newest call, which is of KIND_UNRECORDED, count as what `writer->summed` says. A row
 * has one such stretch, so any later one stays as it is. */
void row_writer_sum_up(struct row_writer *writer);

/* Completes `writer->row`, but for the times of its work. It then begins with its first call. */
void row_writer_finish(struct row_writer *writer);

/* The call must last, and start no earlier than the row ends. */
HOT_INLINE void row_writer_add_call(struct row_writer *writer, uint32_t site, uint32_t kind,
                                    int64_t begin_ns, int64_t end_ns)
{
    if (UNLIKELY(writer->block.calls.count == CALLS_PER_BLOCK))
        row_writer_flush(writer);
    writer->block.calls.items[writer->block.calls.count++] = (struct call){site, begin_ns, end_ns};
    totals_add_call(&writer->totals, kind, end_ns - begin_ns, 1);
    writer->row.call_count++;
    writer->row.end_ns = end_ns;
}

/* The newest call's place in the block, for its details. */
HOT_INLINE int64_t row_writer_last_call(const struct row_writer *writer)
{
    return (int64_t)writer->block.calls.count - 1;
}

/* Makes the newest call stand for `count` polls. */
static inline void row_writer_add_fold(struct row_writer *writer, uint32_t kind, int64_t count)
{
    *VECTOR_ADD(writer->block.folds) = (struct fold){row_writer_last_call(writer), count};
    totals_of_kind(&writer->totals, kind)->count += count - 1;
}

HOT_INLINE void row_writer_add_transfer(struct row_writer *writer, struct transfer transfer)
{
    *VECTOR_ADD(writer->block.transfers) = transfer;
    totals_add_transfer(&writer->totals, &transfer, 1);
}
