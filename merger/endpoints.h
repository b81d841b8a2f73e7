/* What reading a rank passes on to matching, and how it is written into pieces.
 *
 * Sends and receives go to the receiving rank's address. A send's source is its rank. Arrivals at a
 * collective go to an address for its communicator and block of ordinals. */
#pragma once

#include "formats/recording_layout.h"
#include "formats/varint.h"
#include "merger/outbox.h"

enum {
    SOURCE_RECEIVES = MAX_RANKS,
    SOURCE_LATE_RECEIVES,
};

enum {
    PARTITIONED_TAG_BITS = 24,
    PAUSED_THREAD = MAX_STREAMS, /* an end that was made in a pause: it matches, but has no time */
};

/* No other message has a tag with the top bit set. */
static inline uint32_t partitioned_tag(uint32_t tag, uint64_t ordinal)
{
    return 1U << 31 | ((uint32_t)ordinal << PARTITIONED_TAG_BITS ^ tag);
}

static inline int32_t shown_tag(uint32_t tag)
{
    return (int32_t)(tag >> 31 ? tag % (1U << PARTITIONED_TAG_BITS) : tag);
}

struct send_end {
    uint32_t thread;
    uint32_t communicator;
    uint32_t tag;
    int64_t size_bytes;
    int64_t sent_ns;
};

enum receive_state {
    RECEIVE_COMPLETED,
    RECEIVE_FREED,   /* takes its message, at a time that nobody saw */
    RECEIVE_OPEN,    /* never completed, but it has taken its message if one came */
    RECEIVE_LATE,    /* stands for the next of SOURCE_LATE_RECEIVES */
    RECEIVE_LOSS,    /* receives posted before `posted_ns` are missing */
    RECEIVE_NOTHING, /* took no message that we can name */
};

struct receive_end {
    enum receive_state state;
    uint32_t thread;
    uint32_t communicator;
    uint32_t tag;
    uint32_t sender;
    int64_t size_bytes;
    int64_t posted_ns;
    int64_t received_ns;
};

struct arrival {
    uint32_t ordinal_in_block;
    uint32_t kind;
    uint32_t thread;
    int64_t begin_ns;
};

HOT_INLINE void put_time(struct open_piece *piece, uint8_t *to, int64_t time_ns)
{
    piece->next = varint_put_signed(to, time_ns - piece->last_ns);
    piece->last_ns = time_ns;
}

HOT_INLINE int64_t take_time(struct piece_reader *reader, const uint8_t *from)
{
    reader->last_ns += varint_take_signed(&from);
    reader->next = from;
    return reader->last_ns;
}

HOT_INLINE void send_end_put(struct outbox *outbox, uint32_t receiver, struct send_end send)
{
    struct open_piece *piece = outbox_piece(outbox, receiver);
    uint8_t *to = varint_put(varint_put(piece->next, send.thread), send.communicator);
    put_time(piece, varint_put(varint_put(to, send.tag), (uint64_t)send.size_bytes), send.sent_ns);
}

HOT_INLINE struct send_end send_end_take(struct piece_reader *reader)
{
    const uint8_t *from = reader->next;
    struct send_end send;
    send.thread = (uint32_t)varint_take(&from);
    send.communicator = (uint32_t)varint_take(&from);
    send.tag = (uint32_t)varint_take(&from);
    send.size_bytes = (int64_t)varint_take(&from);
    send.sent_ns = take_time(reader, from);
    return send;
}

HOT_INLINE void receive_end_put(struct outbox *outbox, uint32_t rank, const struct receive_end *end)
{
    struct open_piece *piece = outbox_piece(outbox, rank);
    uint8_t *to = varint_put(piece->next, end->thread << 3 | end->state);
    to = varint_put(varint_put(varint_put(to, end->communicator), end->tag), end->sender);
    to = varint_put(to, (uint64_t)end->size_bytes);
    put_time(piece, varint_put_signed(to, end->received_ns - end->posted_ns), end->posted_ns);
}

HOT_INLINE struct receive_end receive_end_take(struct piece_reader *reader)
{
    const uint8_t *from = reader->next;
    uint64_t thread_and_state = varint_take(&from);
    struct receive_end end = {thread_and_state & 7, (uint32_t)(thread_and_state >> 3)};
    end.communicator = (uint32_t)varint_take(&from);
    end.tag = (uint32_t)varint_take(&from);
    end.sender = (uint32_t)varint_take(&from);
    end.size_bytes = (int64_t)varint_take(&from);
    int64_t open_ns = varint_take_signed(&from);
    end.posted_ns = take_time(reader, from);
    end.received_ns = end.posted_ns + open_ns;
    return end;
}

HOT_INLINE void arrival_put(struct outbox *outbox, uint32_t communicator, uint64_t ordinal,
                            uint32_t kind, uint32_t thread, int64_t begin_ns)
{
    uint32_t block = (uint32_t)(ordinal / COLLECTIVES_PER_BLOCK);
    struct open_piece *piece = outbox_piece(outbox, (uint64_t)communicator << 32 | block);
    uint8_t *to = varint_put(piece->next, ordinal % COLLECTIVES_PER_BLOCK);
    put_time(piece, varint_put(to, thread * MAX_KINDS + kind), begin_ns);
}

HOT_INLINE struct arrival arrival_take(struct piece_reader *reader)
{
    const uint8_t *from = reader->next;
    uint32_t ordinal_in_block = (uint32_t)varint_take(&from);
    uint32_t thread_and_kind = (uint32_t)varint_take(&from);
    return (struct arrival){ordinal_in_block, thread_and_kind % MAX_KINDS,
                            thread_and_kind / MAX_KINDS, take_time(reader, from)};
}
