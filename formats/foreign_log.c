#include "formats/foreign_log.h"

enum {
    BLOCK_BYTES = 4 << 10,
    SHORT_PAYLOAD_BYTES = 16,
    PREFETCH_BYTES = 64,
};

static void write_block(struct foreign_log_writer *writer, struct append_file *file)
{
    *VECTOR_ADD(writer->blocks) = (struct foreign_block){
        .reach_ns = writer->reach_ns,
        .records = append_extent(file, writer->bytes.items, writer->bytes.count),
    };
    writer->bytes.count = 0;
    writer->last_ns = 0;
}

HOT_INLINE uint8_t *begin_record(struct foreign_log_writer *writer, struct append_file *file,
                                 int64_t time_ns, int64_t end_ns, size_t size_bytes)
{
    size_t wanted_bytes = size_bytes + VARINT_SLACK + SHORT_PAYLOAD_BYTES;
    if (UNLIKELY(writer->bytes.count + wanted_bytes > BLOCK_BYTES) && writer->bytes.count)
        write_block(writer, file);
    if (UNLIKELY(writer->bytes.count + wanted_bytes > writer->bytes.capacity))
        VECTOR_RESERVE(writer->bytes,
                       (size_t)1 << g_bit_storage(writer->bytes.count + wanted_bytes));
    uint8_t *to =
        varint_put_signed(writer->bytes.items + writer->bytes.count, time_ns - writer->last_ns);
    writer->last_ns = time_ns;
    writer->reach_ns = MAX(writer->reach_ns, MAX(time_ns, end_ns));
    return to;
}

void foreign_log_add(struct foreign_log_writer *writer, struct append_file *file,
                     const struct foreign_record *record)
{
    uint8_t *to = begin_record(writer, file, record->time_ns,
                               record->stream == FOREIGN_STATES ? record->end_ns : 0,
                               foreign_payload_bound(record));
    writer->bytes.count = (size_t)(foreign_payload_put(to, record) - writer->bytes.items);
}

void foreign_log_add_payload(struct foreign_log_writer *writer, struct append_file *file,
                             enum foreign_stream stream, int64_t time_ns, const uint8_t *payload,
                             size_t size_bytes)
{
    const uint8_t *length = payload;
    int64_t end_ns = stream == FOREIGN_STATES ? time_ns + varint_take_signed(&length) : 0;
    uint8_t *to = begin_record(writer, file, time_ns, end_ns, size_bytes);
    /* Thousands of logs take turns, which is more than the processor follows by itself. */
    __builtin_prefetch(to + PREFETCH_BYTES, 1);
    if (size_bytes <= SHORT_PAYLOAD_BYTES)
        memcpy(to, payload, SHORT_PAYLOAD_BYTES);
    else
        memcpy(to, payload, size_bytes);
    writer->bytes.count = (size_t)(to - writer->bytes.items) + size_bytes;
}

struct record_list foreign_log_finish(struct foreign_log_writer *writer, struct append_file *file)
{
    if (!writer->bytes.count)
        return (struct record_list){0};
    write_block(writer, file);
    struct record_list blocks = append_records(file, writer->blocks.items, writer->blocks.count,
                                               sizeof *writer->blocks.items);
    writer->blocks.count = 0;
    writer->reach_ns = 0;
    return blocks;
}

void foreign_log_writer_release(struct foreign_log_writer *writer)
{
    g_free(writer->bytes.items);
    g_free(writer->blocks.items);
}

static struct foreign_block block_of(const struct foreign_log *log, uint64_t index)
{
    return TIMELINE_RECORD(log->timeline, struct foreign_block, log->blocks, index);
}

bool foreign_log_load(struct foreign_log *log)
{
    struct table_input in = {0};
    if (log->next_block < log->blocks.count)
        in = timeline_tables(log->timeline, block_of(log, log->next_block++).records);
    log->next = in.next;
    log->end = in.end;
    log->record.time_ns = in.next < in.end ? 0 : FOREIGN_END_NS;
    return in.next < in.end;
}

void foreign_log_start(struct foreign_log *log, const struct timeline *timeline,
                       struct record_list blocks, enum foreign_stream stream, int64_t from_ns)
{
    *log = (struct foreign_log){
        .record.stream = stream, .events = log->events, .timeline = timeline, .blocks = blocks};
    for (uint64_t high = from_ns > 0 ? blocks.count : 0; log->next_block < high;) {
        uint64_t middle = log->next_block + (high - log->next_block) / 2;
        if (block_of(log, middle).reach_ns >= from_ns)
            high = middle;
        else
            log->next_block = middle + 1;
    }
    do
        foreign_log_advance(log);
    while (log->record.time_ns < from_ns &&
           (stream != FOREIGN_STATES || log->record.end_ns <= from_ns));
}

struct foreign_trace foreign_trace_of(const struct timeline *timeline)
{
    struct foreign_trace trace = {0};
    const uint8_t *bytes = timeline->header.foreign.size_bytes == sizeof trace
                               ? timeline_bytes(timeline, timeline->header.foreign)
                               : NULL;
    if (bytes)
        memcpy(&trace, bytes, sizeof trace);
    return trace;
}
