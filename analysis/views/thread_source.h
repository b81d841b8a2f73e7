/* What a thread function sees. A burst runs from one mark to the next. */
#pragma once

#include "analysis/views/message_points.h"
#include "analysis/views/stages.h"

/* A record that passes the filter, or the start of a gap between states. */
struct mark {
    int64_t time_ns; /* FOREIGN_END_NS after the last */
    int64_t end_ns;  /* of a state */
    double value;    /* of an event, or the state */
    uint32_t type;
    uint32_t cpu;
};

struct thread_source {
    struct burst_maker maker;
    const struct thread_function *function;
    const struct view_parameter *parameters;
    const struct windows *windows;
    const struct filter *filter;
    uint32_t row;
    double unit_ns;

    struct mark opening; /* its time is 0, and its CPU unknown, before the first */
    struct mark closing;
    struct message_point point; /* the opening mark of a function of messages */
    double value;               /* of the burst before */
    bool is_opened;

    /* For the functions. */
    struct message_points *others;
    int64_t in_flight;
    long double rate;
    int64_t sent_ns;
    double sent_bytes;

    /* For finding the marks. */
    double (*give)(struct thread_source *source);
    struct message_points *points;
    struct paraver_reader reader;
    const struct foreign_record *record; /* the next, or the one whose events are being given */
    size_t next_event;
    int64_t state_end_ns;
    uint32_t state_cpu;
    struct own_row own;
    double own_value; /* from the closing mark on */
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
    return source->closing.time_ns != FOREIGN_END_NS;
}
