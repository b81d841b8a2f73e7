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
    stream->token_limit = stream_times(stream) - stream->reserve_bytes;
    stream->time_limit = stream->token_limit + stream->live->token_capacity;
    position->first_time = position->last_time;
    position->first_request = stream->next_request & REQUEST_NUMBER_MASK;
    position->anchor = anchor;
}

bool stream_open(struct stream *stream, uint16_t id, uint32_t capacity_bytes,
                 uint32_t reserve_bytes, uint64_t first_time)
{
    size_t column_count = id < MAX_STREAMS ? 2 : 1;
    struct live_block *live =
        rank_file_map_area(CHUNK_LIVE_BLOCK, id, sizeof *live + column_count * capacity_bytes);
    if (!live)
        return false;
    live->token_capacity = capacity_bytes;
    live->position.last_time = first_time;
    *stream = (struct stream){
        .live = live,
        .next_request = request_name(id, 0),
        .reserve_bytes = reserve_bytes,
        .id = id,
        .is_in_file = !rank_file_is_full(),
    };
    start_block(stream, clock_anchor_now());
    return true;
}

struct block_content stream_content(const struct stream *stream)
{
    return (struct block_content){
        .stream = stream->id,
        .position = stream->live->position,
        .tokens = stream_tokens(stream),
        .token_bytes = (size_t)(stream->next_token - stream_tokens(stream)),
        .times = stream_times(stream),
        .time_bytes = (size_t)(stream->next_time - stream_times(stream)),
    };
}

void stream_drop_block(struct stream *stream)
{
    /* Until its sequence moves on, a reader takes the live block for a copy of the one before. */
    start_block(stream, clock_anchor_now());
    atomic_thread_fence(memory_order_release);
    stream->live->position.sequence++;
}

bool stream_flush(struct stream *stream)
{
    struct block_content content = stream_content(stream);
    content.position.anchor = clock_anchor_now();
    if (!rank_file_is_open() || !rank_file_append_block(&content)) {
        stream->token_limit = stream_tokens(stream);
        return false;
    }
    stream_drop_block(stream);
    return true;
}
