/* Thread functions of messages. */
#include "analysis/views/functions.h"
#include "analysis/views/thread_source.h"

static double tag(struct thread_source *source)
{
    return (double)source->point.tag;
}

static double size(struct thread_source *source)
{
    return (double)source->point.size_bytes;
}

static double partner(struct thread_source *source)
{
    return source->point.partner_row + 1;
}

static double time_to_receive(struct thread_source *source)
{
    return (double)(source->point.last_receive_ns - source->point.time_ns) / source->unit_ns;
}

/* The first of the other points that comes after the opening one. */
static const struct message_point *next_other(struct thread_source *source, bool completes)
{
    const struct message_point *next = message_points_current(source->others);
    while (next->time_ns != FOREIGN_END_NS &&
           (!point_is_before(&source->point, next) ||
            (completes && next->time_ns < next->last_receive_ns)))
        message_points_advance(source->others);
    return next->time_ns != FOREIGN_END_NS ? next : NULL;
}

static double next_sender(struct thread_source *source)
{
    const struct message_point *next = next_other(source, true);
    return next ? next->partner_row + 1 : 0;
}

static double time_to_next_send(struct thread_source *source)
{
    const struct message_point *next = next_other(source, false);
    return next ? (double)(next->logical_send_ns - source->point.time_ns) / source->unit_ns : 0;
}

/* 1 as a message that takes time sets out, and -1 as it arrives. */
static int flight_step(const struct message_point *point)
{
    return point->flight_time > 0 ? point->is_start - point->is_end : 0;
}

/* The same for one that arrives before it sets out. */
static int backward_step(const struct message_point *point)
{
    return point->flight_time < 0 ? point->is_end - point->is_start : 0;
}

static double messages_in_flight(struct thread_source *source)
{
    return source->value + flight_step(&source->point);
}

static double bytes_in_flight(struct thread_source *source)
{
    return source->value + flight_step(&source->point) * size(source);
}

static double bandwidth(struct thread_source *source)
{
    double divisor = source->parameters->values[0];
    int step = flight_step(&source->point);
    if (step && divisor != 0 && size(source) != 0) {
        source->in_flight += step;
        source->rate += step * (size(source) / divisor / source->point.flight_time);
    }
    /* Rounding must leave nothing behind. */
    source->rate = source->in_flight ? source->rate : 0;
    return (double)source->rate;
}

static double backward_messages(struct thread_source *source)
{
    return source->value + backward_step(&source->point);
}

static double backward_bytes(struct thread_source *source)
{
    return source->value + backward_step(&source->point) * size(source);
}

static double message_total(struct thread_source *source)
{
    return source->value + (source->point.is_start || source->point.is_end);
}

static double byte_total(struct thread_source *source)
{
    return source->value + (source->point.is_start || source->point.is_end) * size(source);
}

/* A call sends as it begins and receives as it ends, so an instant's sends belong to the bursts
 * that begin there, and its receives to the first that ends there. */
static double bytes_between(struct thread_source *source)
{
    int64_t begin_ns = source->opening.time_ns, end_ns = source->closing.time_ns;
    if (!source_is_closed(source))
        return 0;
    double bytes = source->sent_ns == begin_ns ? source->sent_bytes : 0;
    for (const struct message_point *point = message_points_current(source->others);
         point->time_ns <= end_ns; message_points_advance(source->others)) {
        int64_t time_ns = point->time_ns;
        if (point->is_start) {
            source->sent_bytes =
                (source->sent_ns == time_ns ? source->sent_bytes : 0) + (double)point->size_bytes;
            source->sent_ns = time_ns;
        }
        if (point->is_start ? time_ns == begin_ns || (time_ns > begin_ns && time_ns < end_ns)
                            : time_ns > begin_ns)
            bytes += (double)point->size_bytes;
    }
    return bytes;
}

#define EVENTS STREAM_BIT(FOREIGN_EVENTS)
#define NAMED(name)                                                                                \
    {                                                                                              \
        name, MEANS_NUMBER, {1}, true                                                              \
    }
#define UNFILTERED_RECEIVES                                                                        \
    {                                                                                              \
        POINTS_RECEIVED, .is_unfiltered = true                                                     \
    }

static const struct thread_function functions[] = {
    {NAMED("Last Tag"), tag, .points = POINT_BIT(IN_PHYSICAL_RECEIVE)},
    {NAMED("Comm Size"), size, .points = POINTS_SENT | POINTS_RECEIVED},
    {NAMED("Last Send Size"), size, .points = POINT_BIT(OUT_LOGICAL_SEND)},
    {NAMED("Last Send Dur."), time_to_receive, .points = POINT_BIT(OUT_LOGICAL_SEND)},
    {NAMED("Next Recv Dur."), time_to_next_send, .points = POINT_BIT(IN_LOGICAL_RECEIVE),
     UNFILTERED_RECEIVES},
    {{"Comm Partner", MEANS_THREAD, {0}, true}, partner, .points = POINTS_SENT},
    {{"Comm Recv. Partner", MEANS_THREAD, {0}, true},
     next_sender,
     .points = POINTS_RECEIVED,
     UNFILTERED_RECEIVES},

    {NAMED("Send Messages in Transit"), messages_in_flight, .points = POINTS_OUT},
    {NAMED("Send Bytes in Transit"), bytes_in_flight, .points = POINTS_OUT},
    {NAMED("Send BandWidth"), bandwidth, .points = POINTS_OUT},
    {NAMED("Recv Messages in Transit"), messages_in_flight, .points = POINTS_IN},
    {NAMED("Recv Bytes in Transit"), bytes_in_flight, .points = POINTS_IN},
    {NAMED("Recv BandWidth"), bandwidth, .points = POINTS_IN},
    {NAMED("Recv Negative Messages"), backward_messages, .points = POINTS_IN},
    {NAMED("Recv Negative Bytes"), backward_bytes, .points = POINTS_IN},

    {NAMED("Number Of Sends"), message_total, .points = POINTS_SENT},
    {NAMED("Number Of Send Bytes"), byte_total, .points = POINTS_SENT},
    {NAMED("Number Of Receives"), message_total, .points = POINTS_RECEIVED},
    {NAMED("Number Of Receive Bytes"), byte_total, .points = POINTS_RECEIVED},

    {NAMED("Event Sent Bytes"), bytes_between, EVENTS, .others = {POINTS_SENT, true}},
    {NAMED("Event Bytes"), bytes_between, EVENTS, .others = {POINTS_SENT | POINTS_RECEIVED, true}},
    /* Its old name: the views that have it divide it by time themselves. */
    {NAMED("Event BandWidth"), bytes_between, EVENTS,
     .others = {POINTS_SENT | POINTS_RECEIVED, true}},
};

const struct function_list message_functions = FUNCTION_LIST(functions);
