#include "formats/block_reader.h"

#include "formats/checksum.h"
#include "formats/file_io.h"

#include <inttypes.h>

void block_reader_start(struct block_reader *reader, struct recording_file *file,
                        const struct recorded_stream *stream)
{
    *reader = (struct block_reader){
        .file = file,
        .stream = stream,
        .zstd = reader->zstd ? reader->zstd : ZSTD_createDCtx(),
        .packed = reader->packed,
        .plain = reader->plain,
    };
}

void block_reader_release(struct block_reader *reader)
{
    ZSTD_freeDCtx(reader->zstd);
    g_free(reader->packed.items);
    g_free(reader->plain.items);
}

static void lay_out(struct block_reader *reader, const struct block_header *header)
{
    VECTOR_RESERVE(reader->plain,
                   header->token_bytes + header->time_bytes + 2 * COLUMN_SLACK_BYTES);
    reader->tokens = reader->plain.items;
    reader->tokens_end = reader->tokens + header->token_bytes;
    reader->times = reader->tokens_end + COLUMN_SLACK_BYTES;
    reader->times_end = reader->times + header->time_bytes;
    memset((void *)reader->tokens_end, 0, COLUMN_SLACK_BYTES);
    memset((void *)reader->times_end, 0, COLUMN_SLACK_BYTES);
}

static bool unpack(struct block_reader *reader, const struct stored_block *block)
{
    const struct block_header *header = &block->header;
    size_t size_bytes = block->chunk.size_bytes;
    reader->stored_bytes += size_bytes;
    VECTOR_RESERVE(reader->packed, size_bytes);
    uint8_t *payload = reader->packed.items;
    if (!read_at(reader->file->fd, payload, size_bytes, block->offset + sizeof block->chunk) ||
        checksum_of(payload, size_bytes) != block->chunk.payload_checksum)
        return false;

    lay_out(reader, header);
    const uint8_t *tokens = payload + sizeof *header, *times = tokens + header->packed_token_bytes;
    return ZSTD_decompressDCtx(reader->zstd, (void *)reader->tokens, header->token_bytes, tokens,
                               header->packed_token_bytes) == header->token_bytes &&
           ZSTD_decompressDCtx(reader->zstd, (void *)reader->times, header->time_bytes, times,
                               (size_t)(payload + size_bytes - times)) == header->time_bytes;
}

static void arrive_at(struct block_reader *reader, const struct block_position *position)
{
    if (position->sequence != reader->next_sequence) {
        if (!reader->follows_loss && !reader->file->has_lost_bytes &&
            !reader->stream->summed_until_block)
            recording_file_add_damage(reader->file, "block %" PRIu64 " is missing",
                                      reader->next_sequence);
        reader->follows_loss = true;
    }
    reader->position = *position;
    reader->next_sequence = position->sequence + 1;
}

bool block_reader_next(struct block_reader *reader)
{
    const struct recorded_stream *stream = reader->stream;
    reader->follows_loss = false;
    while (reader->next_block < stream->blocks.count) {
        const struct stored_block *block = &stream->blocks.items[reader->next_block++];
        if (unpack(reader, block)) {
            arrive_at(reader, &block->header.position);
            return true;
        }
        reader->follows_loss = true;
        recording_file_add_damage(reader->file, "damaged block at byte %" PRIu64 ": wrong checksum",
                                  block->offset);
    }
    reader->tokens = reader->tokens_end;
    if (reader->next_block++ > stream->blocks.count || !stream->has_live_block)
        return false;

    const struct block_header *live = &stream->live;
    lay_out(reader, live);
    memcpy((void *)reader->tokens, stream->live_bytes, live->token_bytes);
    memcpy((void *)reader->times, stream->live_bytes + live->token_bytes, live->time_bytes);
    arrive_at(reader, &live->position);
    return true;
}

void block_reader_reject(struct block_reader *reader)
{
    recording_file_add_damage(reader->file, "damaged block %" PRIu64 ": a record makes no sense",
                              reader->position.sequence);
    reader->tokens = reader->tokens_end;
}
