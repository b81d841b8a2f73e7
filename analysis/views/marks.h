/* The records of one thread at which its bursts begin and end. */
#pragma once

#include "analysis/paraver/items.h"
#include "analysis/views/message_points.h"
#include "analysis/views/stages.h"

/* A record that passes the filter, or the start of a gap between states. */
struct mark {
    int64_t time_ns; /* FOREIGN_END_NS after the last */
    int64_t end_ns;  /* of a state */
    double value;    /* of an event, or the state, or from a user's function */
    uint32_t type;
    uint32_t cpu;
};

/* Starts zeroed but for its first four, and `points` or `own` if it has those. It must not move. */
struct marks {
    const struct windows *windows;
    const struct filter *filter;
    uint32_t row;
    int64_t until_ns; /* past which it reads no further ahead than it must */
    struct message_points *points;
    struct own_row own;

    const struct mark *opening; /* of the current burst; before the first mark, all zeros */
    const struct mark *closing;
    struct message_point opening_point;

    VECTOR(struct mark) batch;
    struct mark carried; /* the last of the batch before */
    struct paraver_reader reader;
    ParaverItemVector items;
    struct mark gap; /* after the latest state; its time is FOREIGN_END_NS if there is none */
    double own_value;
};

/* Closes the burst with a mark at or before `from_ns`, or else with the first. With `points` or
 * `own`, that must be 0. */
void marks_start(struct marks *marks, int64_t from_ns);
void marks_refill(struct marks *marks);
void marks_release(struct marks *marks);

HOT_INLINE void marks_step(struct marks *marks)
{
    marks->opening = marks->closing++;
    if (UNLIKELY(marks->closing == marks->batch.items + marks->batch.count))
        marks_refill(marks);
}
