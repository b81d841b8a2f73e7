/* A row's steps in a scratch file. A reader of all rows holds one chunk of each, so with many rows
 * a chunk is small. Each ends with the size of the next, and only the runs of them are listed. */
#pragma once

#include "formats/append_file.h"
#include "formats/vector.h"

struct chunk_place {
    uint64_t offset;
    uint64_t size_bytes;
};

/* A zeroed one is empty. */
struct row_chunks {
    VECTOR(struct chunk_place) runs; /* the first chunk of each */
    size_t next_run;
    struct chunk_place next; /* of no size after a run's last */
    size_t most_bytes;
};

/* Steps are added to `bytes`, each after a chunk_writer_begin_step(). */
struct chunk_writer {
    struct append_file *file;
    size_t chunk_bytes;
    struct row_chunks *row;
    ByteVector bytes;
    size_t chunk_at;
    size_t first_chunk_bytes;
};

struct chunk_writer chunk_writer_for(struct append_file *file, size_t row_count);
void chunk_writer_end_chunk(struct chunk_writer *writer, bool is_last_of_row);

/* Returns where the step goes. */
HOT_INLINE uint8_t *chunk_writer_begin_step(struct chunk_writer *writer, size_t most_bytes)
{
    if (UNLIKELY(writer->bytes.count - writer->chunk_at >= writer->chunk_bytes))
        chunk_writer_end_chunk(writer, false);
    VECTOR_RESERVE(writer->bytes, writer->bytes.count + most_bytes);
    return writer->bytes.items + writer->bytes.count;
}

HOT_INLINE void chunk_writer_end_step(struct chunk_writer *writer, const uint8_t *end)
{
    writer->bytes.count = (size_t)(end - writer->bytes.items);
}

static inline bool row_chunks_has_more(const struct row_chunks *row)
{
    return row->next.size_bytes || row->next_run < row->runs.count;
}

/* Reads the next chunk into a buffer of `most_bytes`. Returns the end of its steps, or NULL with
 * `errno` set. */
const uint8_t *row_chunks_read(struct row_chunks *row, int fd, uint8_t *buffer);
