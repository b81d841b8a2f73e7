/* The instants of one thread's messages, in order of time. A log has them in the order of just one
 * of their four times, so it is read in chunks, each when its earliest instant is due. Memory then
 * follows the messages in flight. */
#pragma once

#include "analysis/views/filter.h"

/* A message's times, as its sender and then as its receiver sees them. */
enum point_kind {
    OUT_LOGICAL_SEND,
    OUT_PHYSICAL_SEND,
    OUT_LOGICAL_RECEIVE,
    OUT_PHYSICAL_RECEIVE,
    IN_LOGICAL_SEND,
    IN_PHYSICAL_SEND,
    IN_LOGICAL_RECEIVE,
    IN_PHYSICAL_RECEIVE,
    POINT_KINDS,
};

#define POINT_BIT(kind) (1U << (kind))
#define POINTS_SENT (POINT_BIT(OUT_LOGICAL_SEND) | POINT_BIT(OUT_PHYSICAL_SEND))
#define POINTS_RECEIVED (POINT_BIT(IN_LOGICAL_RECEIVE) | POINT_BIT(IN_PHYSICAL_RECEIVE))
#define POINTS_OUT 0x0fU
#define POINTS_IN 0xf0U

struct message_point {
    int64_t time_ns; /* FOREIGN_END_NS after the last */
    uint64_t order;  /* among those of one time */
    uint8_t kind;
    bool is_start; /* of its flight, by the times that the filter enables */
    bool is_end;
    uint32_t cpu;
    uint32_t partner_row;
    uint32_t partner_cpu;
    int64_t size_bytes;
    int64_t tag;
    int64_t logical_send_ns;
    int64_t last_receive_ns;
    double flight_time; /* in the window's units */
};

HOT_INLINE bool point_is_before(const struct message_point *left, const struct message_point *right)
{
    return left->time_ns < right->time_ns ||
           (left->time_ns == right->time_ns && left->order < right->order);
}

struct point_choice {
    unsigned kinds;
    bool has_ends_only; /* starts and ends of flights */
    bool is_unfiltered;
    bool is_unordered; /* which is faster */
};

/* The STREAM_BIT()s that must have been prepared. */
unsigned point_streams(unsigned kinds);

struct message_points *message_points_open(const struct filter *filter, uint32_t row,
                                           struct point_choice choice);
void message_points_close(struct message_points *points);

/* The current point, which stays at this address. */
const struct message_point *message_points_current(const struct message_points *points);
void message_points_advance(struct message_points *points);
