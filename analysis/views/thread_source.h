/* What a thread function sees. A burst runs from one mark to the next. */
#pragma once

#include "analysis/views/marks.h"

struct thread_source {
    struct burst_maker maker;
    const struct thread_function *function;
    const struct view_parameter *parameters;
    double unit_ns;

    double value; /* of the burst before */
    bool is_opened;

    /* For the functions. */
    struct message_points *others;
    int64_t in_flight;
    double rate;
    int64_t sent_ns;
    double sent_bytes;

    double (*give)(struct thread_source *source);
    struct marks marks;
};

struct thread_function {
    struct function_traits traits;
    double (*give)(struct thread_source *source);
    unsigned streams;           /* of its marks, if those are states or events */
    bool starts_early;          /* it has a value before the first mark, too */
    unsigned points;            /* of its marks, if those are of messages */
    struct point_choice others; /* of more messages that it looks at */
};

HOT_INLINE bool source_is_closed(const struct thread_source *source)
{
    return source->marks.closing->time_ns != FOREIGN_END_NS;
}
