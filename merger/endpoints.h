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
    piece->next = varint_put_signed(to, time_ns - piece->last.time_ns);
    piece->last.time_ns = time_ns;
}

HOT_INLINE int64_t take_time(struct piece_reader *reader, const uint8_t *from)
{
    reader->last.time_ns += varint_take_signed(&from);
    reader->next = from;
    return reader->last.time_ns;
}

/* In a long run the ends outweigh the timeline on the disk, so what repeats is left out. */
enum {
    HAS_NEW_ORIGIN = 1,
    HAS_NEW_SIZE = 2,
    NEWS_BITS = 2,
    STATE_BITS = 3,
    COMMUNICATOR_SHIFT = 16,
};

_Static_assert(PAUSED_THREAD << STATE_BITS < 1 << COMMUNICATOR_SHIFT, "an origin holds a thread");

/* An end's origin is its communicator, its thread and its state. */
HOT_INLINE uint64_t origin_of(uint32_t communicator, uint32_t thread, enum receive_state state)
{
    return (uint64_t)communicator << COMMUNICATOR_SHIFT | thread << STATE_BITS | state;
}

HOT_INLINE uint32_t origin_thread(uint64_t origin)
{
    return (uint32_t)(origin % (1 << COMMUNICATOR_SHIFT) >> STATE_BITS);
}

HOT_INLINE uint8_t *put_envelope(struct open_piece *piece, uint32_t tag, uint64_t origin,
                                 int64_t size_bytes)
{
    unsigned news = (origin != piece->last.origin ? HAS_NEW_ORIGIN : 0) |
                    (size_bytes != piece->last.size_bytes ? HAS_NEW_SIZE : 0);
    uint8_t *to = varint_put(piece->next, (uint64_t)tag << NEWS_BITS | news);
    if (news & HAS_NEW_ORIGIN)
        to = varint_put(varint_put(to, origin >> COMMUNICATOR_SHIFT),
                        origin % (1 << COMMUNICATOR_SHIFT));
    piece->last.origin = origin;
    if (news & HAS_NEW_SIZE)
        to = varint_put(to, (uint64_t)(piece->last.size_bytes = size_bytes));
    return to;
}

/* Returns the tag, and leaves the rest in `last`. */
HOT_INLINE uint32_t take_envelope(struct last_record *last, const uint8_t **from)
{
    uint64_t head = varint_take(from);
    if (head & HAS_NEW_ORIGIN) {
        last->origin = varint_take(from) << COMMUNICATOR_SHIFT;
        last->origin |= varint_take(from);
    }
    if (head & HAS_NEW_SIZE)
        last->size_bytes = (int64_t)varint_take(from);
    return (uint32_t)(head >> NEWS_BITS);
}

HOT_INLINE void send_end_put(struct outbox *outbox, uint32_t receiver, struct send_end send)
{
    struct open_piece *piece = outbox_piece(outbox, receiver);
    uint64_t origin = origin_of(send.communicator, send.thread, 0);
    put_time(piece, put_envelope(piece, send.tag, origin, send.size_bytes), send.sent_ns);
}

HOT_INLINE struct send_end send_end_take(struct piece_reader *reader)
{
    const uint8_t *from = reader->next;
    uint32_t tag = take_envelope(&reader->last, &from);
    uint64_t origin = reader->last.origin;
    return (struct send_end){origin_thread(origin), (uint32_t)(origin >> COMMUNICATOR_SHIFT), tag,
                             reader->last.size_bytes, take_time(reader, from)};
}

HOT_INLINE void receive_end_put(struct outbox *outbox, uint32_t rank, const struct receive_end *end)
{
    struct open_piece *piece = outbox_piece(outbox, rank);
    uint8_t *to = put_envelope(
        piece, end->tag, origin_of(end->communicator, end->thread, end->state), end->size_bytes);
    to = varint_put_signed(to, end->sender - piece->last.sender);
    piece->last.sender = end->sender;
    put_time(piece, varint_put_signed(to, end->received_ns - end->posted_ns), end->posted_ns);
}

HOT_INLINE struct receive_end receive_end_take(struct piece_reader *reader)
{
    const uint8_t *from = reader->next;
    uint32_t tag = take_envelope(&reader->last, &from);
    uint64_t origin = reader->last.origin;
    reader->last.sender += varint_take_signed(&from);
    int64_t open_ns = varint_take_signed(&from), posted_ns = take_time(reader, from);
    return (struct receive_end){
        .state = origin % (1 << STATE_BITS),
        .thread = origin_thread(origin),
        .communicator = (uint32_t)(origin >> COMMUNICATOR_SHIFT),
        .tag = tag,
        .sender = (uint32_t)reader->last.sender,
        .size_bytes = reader->last.size_bytes,
        .posted_ns = posted_ns,
        .received_ns = posted_ns + open_ns,
    };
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
