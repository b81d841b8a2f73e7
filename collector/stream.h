/* A sequence of blocks, whose newest is filled in place in the mapped file. One writer at a time.
 */
#pragma once

#include "collector/pause.h"
#include "collector/rank_file.h"

struct stream {
    struct live_block *live;
    uint8_t *next_token;
    uint8_t *token_limit; /* past this, flush before writing more */
    uint8_t *next_time;
    uint8_t *time_limit;
    uint64_t next_request; /* its name */
    uint32_t reserve_bytes;
    uint16_t id;
    bool is_in_file; /* its live block is, unless the file was already full */
    bool is_paused;
    struct pause_change pause; /* the last that it has followed */
};

/* `reserve_bytes` is the most that the caller writes between two checks for room. */
MUST_USE bool stream_open(struct stream *stream, uint16_t id, uint32_t capacity_bytes,
                          uint32_t reserve_bytes, uint64_t first_time);

/* Appends the live block to the file, and starts the next. After a failure, or once the file is
 * finished, the stream has no room; its reserve can still be written. */
bool stream_flush(struct stream *stream);

struct block_content stream_content(const struct stream *stream);

/* Starts the next block without appending this one. */
void stream_drop_block(struct stream *stream);

HOT_INLINE bool stream_has_room(const struct stream *stream)
{
    return LIKELY(stream->next_token < stream->token_limit);
}

HOT_INLINE uint8_t *stream_tokens(const struct stream *stream)
{
    return (uint8_t *)(stream->live + 1);
}

/* Published last, so a killed process never exposes half a record. */
HOT_INLINE void stream_commit(struct stream *stream, uint8_t *end)
{
    struct live_block *live = stream->live;
    stream->next_token = end;
    atomic_store_explicit(&live->committed_token_bytes, (uint32_t)(end - (uint8_t *)(live + 1)),
                          memory_order_release);
}

/* Each time goes with a token. So one check serves both columns, if a longer time leaves the tokens
 * no more room than the times have. That seldom takes any, and ranks that make the same calls then
 * compress their blocks at once, rather than each in turn while the others wait. */
HOT_INLINE void stream_put_time(struct stream *stream, uint64_t time)
{
    struct block_position *position = &stream->live->position;
    uint8_t *to = stream->next_time;
    uint64_t step = time - position->last_time;
    if (LIKELY(step < VARINT_ONE_BYTE_LIMIT)) {
        position->last_time = time;
        stream->next_time = varint_put(to, step);
        return;
    }
    /* Counters of two cores can differ by a few ticks. The clock stands still for a pause, but not
     * for a call that outlasts it. */
    if (UNLIKELY((int64_t)step < 0) ||
        (UNLIKELY(stream->is_paused) && stream->pause.number == pause_change_count))
        step = 0;
    position->last_time += step;
    stream->next_time = varint_put(to, step);
    ptrdiff_t room_bytes = stream->time_limit - stream->next_time;
    if (UNLIKELY(room_bytes < stream->token_limit - stream->next_token))
        stream->token_limit = stream->next_token + room_bytes;
}
