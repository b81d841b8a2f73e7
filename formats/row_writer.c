#include "formats/row_writer.h"

enum {
    /* Totals are stored once they cost this little, which also bounds what a query must scan. */
    LEAST_CALLS_PER_TOTALS = 4 * CALLS_PER_BLOCK,
    LEAST_CALLS_PER_RECEIVER = 6,
};

void row_writer_start(struct row_writer *writer, struct append_file *file, uint32_t rank,
                      uint32_t thread)
{
    writer->file = file;
    writer->row = (struct timeline_row){.rank = rank, .thread = thread};
    writer->entries.count = 0;
    writer->next_entry = (struct call_block_entry){0};
    VECTOR_RESERVE(writer->block.calls, CALLS_PER_BLOCK);
    totals_clear(&writer->totals);
    totals_clear(&writer->summed);
}

void row_writer_release(struct row_writer *writer)
{
    call_block_release(&writer->block);
    totals_release(&writer->totals);
    totals_release(&writer->summed);
    for (size_t at = 0; at < writer->series.count; at++)
        series_writer_release(&writer->series.items[at].writer);
    g_free(writer->series.items);
    g_free(writer->entries.items);
    g_free(writer->scratch.items);
}

static void note_edges(struct row_writer *writer)
{
    const struct call_block *block = &writer->block;
    const struct fold *folds = block->folds.items;
    int64_t last = row_writer_last_call(writer);
    if (!writer->entries.count && !(block->folds.count && folds[0].call == 0))
        writer->row.first_call = block->calls.items[0];
    writer->row.last_call = block->folds.count && folds[block->folds.count - 1].call == last
                                ? (struct call){0}
                                : block->calls.items[last];
}

static void write_block(struct row_writer *writer)
{
    note_edges(writer);
    call_block_write(&writer->block, writer->file, &writer->scratch, &writer->next_entry);
    *VECTOR_ADD(writer->entries) = writer->next_entry;
    writer->next_entry.first_call = writer->row.call_count;
}

void row_writer_flush(struct row_writer *writer)
{
    struct call_block_entry *next = &writer->next_entry;
    write_block(writer);
    size_t calls_since = (writer->entries.count - next->totals_block) * CALLS_PER_BLOCK;
    if (calls_since >= LEAST_CALLS_PER_TOTALS &&
        calls_since >= LEAST_CALLS_PER_RECEIVER * writer->totals.by_receiver.count) {
        next->totals = totals_write(&writer->totals, writer->file, &writer->scratch);
        next->totals_block = (uint32_t)writer->entries.count;
    }
}

void row_writer_add_event(struct row_writer *writer, enum series_type type, uint32_t index,
                          struct event event)
{
    size_t at = 0;
    while (at < writer->series.count &&
           (writer->series.items[at].type != type || writer->series.items[at].index != index))
        at++;
    if (at == writer->series.count)
        *VECTOR_ADD(writer->series) = (struct open_series){type, index, {series_has_frames(type)}};
    series_add(&writer->series.items[at].writer, writer->file, event);
}

/* Leaves room to add up many rows. */
static void add_bounded(int64_t *sum, int64_t amount)
{
    *sum += MIN(amount, (INT64_C(1) << 56) - *sum);
}

void row_writer_sum_calls(struct row_writer *writer, uint32_t kind, int64_t count, int64_t time_ns)
{
    struct total *total = totals_of_kind(&writer->summed, kind);
    add_bounded(&total->count, count);
    add_bounded(&total->sum, time_ns);
}

void row_writer_sum_sends(struct row_writer *writer, uint32_t receiver, int64_t count,
                          int64_t size_bytes)
{
    struct int_map_entry *sent = int_map_get(&writer->summed.by_receiver, receiver);
    add_bounded(&sent->first, count);
    add_bounded(&sent->second, size_bytes);
}

void row_writer_sum_up(struct row_writer *writer)
{
    const struct call *call = &writer->block.calls.items[row_writer_last_call(writer)];
    totals_of_kind(&writer->summed, KIND_UNRECORDED)->sum -= call->end_ns - call->begin_ns;
    if (!writer->row.summed.end_ns)
        writer->row.summed =
            (struct summed_stretch){call->begin_ns, call->end_ns,
                                    totals_write(&writer->summed, writer->file, &writer->scratch)};
    totals_clear(&writer->summed);
}

static void finish_series(struct row_writer *writer)
{
    g_autofree struct timeline_series *records =
        g_new(struct timeline_series, writer->series.count);
    size_t count = 0;
    for (size_t at = 0; at < writer->series.count; at++) {
        struct open_series *open = &writer->series.items[at];
        records[count] = (struct timeline_series){0, open->type, open->index,
                                                  series_finish(&open->writer, writer->file)};
        count += records[count].nodes.count != 0;
    }
    if (count)
        writer->row.series = append_records(writer->file, records, count, sizeof *records);
}

void row_writer_finish(struct row_writer *writer)
{
    finish_series(writer);
    if (writer->block.calls.count)
        write_block(writer);
    if (writer->entries.count)
        writer->row.begin_ns = writer->entries.items[0].begin_ns;
    writer->row.totals = totals_write(&writer->totals, writer->file, &writer->scratch);
    writer->row.blocks = append_records(writer->file, writer->entries.items, writer->entries.count,
                                        sizeof *writer->entries.items);
}
