#include "analysis/waits/row_chunks.h"

#include "analysis/waits/sweep.h"
#include "formats/file_io.h"
#include "formats/varint.h"

enum {
    RUN_BYTES = 64 << 10,
    TRAILER_BYTES = sizeof(uint64_t),
};

struct chunk_writer chunk_writer_for(struct append_file *file, size_t row_count)
{
    size_t all_chunks_bytes = (size_t)(sweep_spares_memory ? 24 : 96) << 20;
    size_t least_bytes = sweep_spares_memory ? 256 : 384;
    return (struct chunk_writer){file, CLAMP(all_chunks_bytes / row_count, least_bytes, RUN_BYTES)};
}

void chunk_writer_end_chunk(struct chunk_writer *writer, bool is_last_of_row)
{
    ByteVector *bytes = &writer->bytes;
    if (bytes->count == writer->chunk_at)
        return;
    bytes_append(bytes, &(uint64_t){0}, TRAILER_BYTES);
    size_t size_bytes = bytes->count - writer->chunk_at;
    writer->row->most_bytes = MAX(writer->row->most_bytes, size_bytes);
    if (writer->chunk_at)
        store_u64(bytes->items + writer->chunk_at - TRAILER_BYTES, size_bytes);
    else
        writer->first_chunk_bytes = size_bytes;
    if (is_last_of_row || bytes->count >= RUN_BYTES) {
        *VECTOR_ADD(writer->row->runs) = (struct chunk_place){
            append_bytes(writer->file, bytes->items, bytes->count), writer->first_chunk_bytes};
        bytes->count = 0;
    }
    writer->chunk_at = bytes->count;
}

const uint8_t *row_chunks_read(struct row_chunks *row, int fd, uint8_t *buffer)
{
    struct chunk_place chunk = row->next.size_bytes ? row->next : row->runs.items[row->next_run++];
    if (!read_at(fd, buffer, chunk.size_bytes, chunk.offset))
        return NULL;
    const uint8_t *end = buffer + chunk.size_bytes - TRAILER_BYTES;
    row->next = (struct chunk_place){chunk.offset + chunk.size_bytes, load_u64(end)};
    return end;
}
