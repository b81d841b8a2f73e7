/* The messages to draw over a range of time. */
#pragma once

#include "formats/checksum.h"
#include "formats/timeline.h"

/* For thinning: its top bits look random, and are the same in every frame. */
static inline uint64_t message_hash(const struct message *message)
{
    return hash_top_bits((uint64_t)message->sent_ns + message->receiver_row);
}

struct message_lines_request {
    int64_t from_ns;
    int64_t to_ns;
    uint32_t first_row; /* of the receivers */
    uint32_t row_count;
    uint32_t limit;
    uint32_t first_sender_row;
    uint32_t sender_count; /* 0 for all */
};

/* Replaces the contents of `messages` (struct message) with the matched messages in flight at some
 * time in the range. Returns true if that is all of them. Otherwise there were too many, and about
 * `limit` or fewer stand for them, spread over the time and the ranks in which they occur. */
bool message_lines_query(const struct timeline *timeline,
                         const struct message_lines_request *request, GArray *messages);
