#include "collector/stream.h"

#include "collector/clock.h"

static uint8_t *stream_times(const struct stream *stream)
{
    return stream_tokens(stream) + stream->live->token_capacity;
}

static void start_block(struct stream *stream, struct clock_anchor anchor)
{
    struct block_position *position = &stream->live->position;
    stream_commit(stream, stream_tokens(stream));
    stream->next_time = stream_times(stream);
    position->first_time = stream->last_time;
    position->last_time = stream->last_time;
    position->first_request = stream->next_request;
    position->anchor = anchor;
}

bool stream_open(struct stream *stream, uint16_t id, uint32_t token_capacity,
                 uint32_t time_capacity, uint32_t reserve_bytes, uint64_t first_time)
{
    struct live_block *live =
        rank_file_map_area(CHUNK_LIVE_BLOCK, id, sizeof *live + token_capacity + time_capacity);
    if (!live)
        return false;
    live->token_capacity = token_capacity;
    *stream = (struct stream){.live = live, .last_time = first_time, .id = id};
    stream->token_limit = stream_times(stream) - reserve_bytes;
    stream->time_limit = stream_times(stream) + time_capacity - 3 * VARINT_SLACK;
    start_block(stream, clock_anchor_now());
    return true;
}

bool stream_flush(struct stream *stream)
{
    if (!rank_file_is_open()) {
        stream->token_limit = stream_tokens(stream);
        return false;
    }
    struct block_content content = {
        .stream = stream->id,
        .position = stream->live->position,
        .tokens = stream_tokens(stream),
        .token_bytes = (size_t)(stream->next_token - stream_tokens(stream)),
        .times = stream_times(stream),
        .time_bytes = (size_t)(stream->next_time - stream_times(stream)),
    };
    content.position.anchor = clock_anchor_now();
    if (!rank_file_append_block(&content))
        return false;

    /* Until its sequence moves on, a reader takes the live block for a copy of the one appended. */
    start_block(stream, content.position.anchor);
    atomic_thread_fence(memory_order_release);
    stream->live->position.sequence++;
    return true;
}
