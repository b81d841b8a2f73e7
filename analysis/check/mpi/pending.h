/* What was still open when the recording ended, and which of it belongs together. The merger has
 * matched all that completed, and has left the other messages without a receiver. */
#pragma once

#include "analysis/check/mpi/checker.h"
#include "formats/int_map.h"

enum open_type {
    OPEN_SEND,
    OPEN_RECEIVE,
    OPEN_PROBE,
    OPEN_COLLECTIVE,
    OPEN_OTHER,
};

/* A part of a request, or of a call that never returned. */
struct open_part {
    enum open_type type;
    struct spot spot;
    uint32_t awaiting_row; /* or NO_ROW */
    bool is_request;
    bool is_met;      /* a send or a receive has its partner */
    bool is_received; /* a send's partner has completed */
    int64_t communicator;
    int64_t peer;
    int64_t tag;
    int64_t ordinal;
    int64_t size_bytes;
};

#define NO_TAKER SIZE_MAX

/* A message that no receive completed. */
struct lone_message {
    struct message message;
    uint32_t receiver;
    size_t taker;              /* the open receive that it fits */
    size_t previous_of_sender; /* its place plus 1, or 0 */
};

/* A message that is longer than what its receive offered. */
struct overflow {
    struct message message;
    struct spot receive;
    int64_t offered_bytes;
};

/* The first two lists ascend by rank, that of the receiver for a message, and then by time. */
struct pending {
    VECTOR(struct open_part) parts;
    VECTOR(struct lone_message) lone;
    size_t *first_part; /* by rank, and for the one after the last */
    size_t *first_lone;
    struct int_map last_lone_by_sender; /* its place plus 1 */
    struct int_map lone_by_key;         /* to how many of them fit no open receive */
    VECTOR(struct message) unsent;      /* were received, but the recording lacks their sends */

    /* The replay, which sees every call, adds these. */
    struct int_map withdrawn; /* by pair_key(), to how many lone messages are no fault */
    VECTOR(struct overflow) overflows;
};

/* Names what one call sends to one rank. */
HOT_INLINE uint64_t message_key(uint64_t sender_row, int64_t sent_ns, uint64_t receiver)
{
    return ((uint64_t)sent_ns * 0xd6e8feb86659fd93 +
            (sender_row << 32 | receiver) * 0xa0761d6478bd642f) &
           INT64_MAX;
}

/* The sender may be PEER_ANY. */
static inline uint64_t pair_key(int64_t sender, uint32_t receiver)
{
    return (uint64_t)(uint32_t)sender << 32 | receiver;
}

void pending_find(struct pending *pending, struct checker *checker);
void pending_release(struct pending *pending);

/* The first message that no open receive takes, and that such a receive would; or NULL. A negative
 * communicator is any. */
const struct lone_message *pending_find_lone(const struct pending *pending,
                                             const struct checker *checker,
                                             const struct open_part *receive);
