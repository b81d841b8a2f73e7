/* Reads the fields of a thread's tokens, for the merger and for the tracer's own totals. The caller
 * has taken the token, and checks afterwards that the fields ended within the block. */
#pragma once

#include "formats/recording_encode.h"

/* No transfer is this large, and sums of such sizes stay far from overflow. */
#define MAX_SIZE_BYTES (1ULL << 50)

struct recorded_transfer {
    int32_t peer; /* within the communicator */
    int32_t tag;
    int64_t size_bytes;
};

/* Only those of the call's layout are set. */
struct recorded_arguments {
    struct recorded_transfer send;
    struct recorded_transfer receive; /* or probe */
    uint64_t ordinal_step;
    int32_t root;
    int64_t sent_bytes;
    int64_t received_bytes;
    struct recorded_transfer given; /* to a window or a file */
    struct recorded_transfer taken;
};

struct recorded_counts {
    uint32_t count;
    int64_t before[MAX_COUNTERS]; /* since the thread's last call */
    int64_t inside[MAX_COUNTERS];
};

struct recorded_mark {
    enum token token;
    uint64_t time;
    uint64_t label;
    uint64_t number; /* of a team, or a value's bits */
    uint64_t lag;    /* how long before `time` a pause began or ended */
    struct code_place place;
};

HOT_INLINE int64_t decode_size(const uint8_t **from)
{
    uint64_t size_bytes = varint_take(from);
    return (int64_t)(size_bytes < MAX_SIZE_BYTES ? size_bytes : MAX_SIZE_BYTES);
}

HOT_INLINE void decode_transfer(const uint8_t **from, struct recorded_transfer *transfer)
{
    transfer->peer = (int32_t)(varint_take(from) - PEER_BIAS);
    transfer->tag = (int32_t)(varint_take(from) - TAG_BIAS);
    transfer->size_bytes = decode_size(from);
}

HOT_INLINE void decode_arguments(const uint8_t **from, unsigned layout,
                                 struct recorded_arguments *arguments)
{
    if (layout & LAYOUT_SENDS)
        decode_transfer(from, &arguments->send);
    if (layout & (LAYOUT_RECEIVES | LAYOUT_PROBES))
        decode_transfer(from, &arguments->receive);
    if (layout & LAYOUT_COLLECTIVE) {
        arguments->ordinal_step = varint_take(from);
        arguments->root = (int32_t)(varint_take(from) - PEER_BIAS);
        arguments->sent_bytes = decode_size(from);
        arguments->received_bytes = decode_size(from);
    }
    if (UNLIKELY(layout & LAYOUT_MOVES)) {
        arguments->given.peer = arguments->taken.peer = (int32_t)(varint_take(from) - PEER_BIAS);
        arguments->given.size_bytes = decode_size(from);
        arguments->taken.size_bytes = decode_size(from);
    }
}

/* Returns the request's name. */
HOT_INLINE uint64_t decode_request(const uint8_t **from, uint64_t stream, uint64_t next_request)
{
    uint64_t distance = varint_take(from), number = next_request - distance;
    if (UNLIKELY(distance == 0)) {
        stream = varint_take(from);
        number = varint_take(from);
    }
    return request_name(stream, number);
}

static inline struct code_place decode_place(const uint8_t **from)
{
    uint32_t module = (uint32_t)varint_take(from);
    return (struct code_place){module, varint_take(from)};
}

/* These three return false for fields that make no sense. */
static inline bool decode_callers(const uint8_t **from, struct shape_definition *shape)
{
    uint64_t count = varint_take(from);
    if (count >= MAX_CALLERS)
        return false;
    for (shape->place_count = 1; shape->place_count <= count; shape->place_count++)
        shape->places[shape->place_count] = decode_place(from);
    return true;
}

static inline bool decode_shape(const uint8_t **from, struct shape_definition *shape)
{
    uint64_t call = varint_take(from), layout = varint_take(from);
    shape->call = (uint32_t)call;
    shape->layout = (uint32_t)layout;
    shape->places[0] = decode_place(from);
    shape->communicator = varint_take(from);
    shape->operation = (uint32_t)varint_take(from);
    return call <= MAX_CALL_ID && layout <= LAYOUT_ALL && shape->operation < OPERATION_COUNT;
}

static inline bool decode_counts(const uint8_t **from, struct recorded_counts *counts)
{
    uint64_t count = varint_take(from);
    if (count > MAX_COUNTERS)
        return false;
    for (counts->count = 0; counts->count < count; counts->count++) {
        counts->before[counts->count] = decode_size(from);
        counts->inside[counts->count] = decode_size(from);
    }
    return true;
}

static inline bool token_is_mark(uint64_t token)
{
    return token >= TOKEN_REGION_BEGIN && token <= TOKEN_TEAM_END;
}

static inline bool token_is_note(uint64_t token)
{
    return token >= TOKEN_ERROR && token <= TOKEN_DESTROYED;
}

static inline bool token_changes_pause(uint64_t token)
{
    return token == TOKEN_PAUSE || token == TOKEN_RESUME;
}

/* Leaves out the time, and gives a team's number as its step. */
static inline struct recorded_mark decode_mark(const uint8_t **from, enum token token)
{
    struct recorded_mark mark = {token};
    if (token <= TOKEN_VALUE)
        mark.label = varint_take(from);
    if (token == TOKEN_VALUE)
        mark.number = varint_take(from);
    if (token_changes_pause(token))
        mark.lag = varint_take(from);
    if (token == TOKEN_TEAM_BEGIN)
        mark.place = decode_place(from);
    if (token >= TOKEN_TEAM_BEGIN)
        mark.number = (uint64_t)varint_take_signed(from);
    return mark;
}
