/* A sequence of blocks, whose newest is filled in place in the mapped file. One writer at a time.
 */
#pragma once

#include "collector/rank_file.h"

struct stream {
    uint8_t *next_token;
    uint8_t *token_limit; /* past either limit, flush before writing more */
    uint8_t *next_time;
    uint8_t *time_limit;
    struct live_block *live;
    uint64_t last_time;
    uint64_t next_request;
    uint16_t id;
};

/* `reserve_bytes` is the most that the caller writes between two checks for room. */
MUST_USE bool stream_open(struct stream *stream, uint16_t id, uint32_t token_capacity,
                          uint32_t time_capacity, uint32_t reserve_bytes, uint64_t first_time);

/* Appends the live block to the file, and starts the next. After a failure, or once the file is
 * finished, the stream never has room again; its reserve can still be written. */
bool stream_flush(struct stream *stream);

HOT_INLINE bool stream_has_room(const struct stream *stream)
{
    return LIKELY(stream->next_token < stream->token_limit) &&
           LIKELY(stream->next_time < stream->time_limit);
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

HOT_INLINE void stream_put_time(struct stream *stream, uint64_t time)
{
    /* Counters of two cores can differ by a few ticks. */
    uint64_t last_time = stream->last_time;
    time = time > last_time ? time : last_time;
    stream->last_time = time;
    stream->live->position.last_time = time;
    stream->next_time = varint_put(stream->next_time, time - last_time);
}
