/* The events of all of a row's series, in the order of time. Memory holds only the blocks that
 * reach over the present. */
#pragma once

#include "analysis/export/typed_events.h"

/* A span lasts from `time_ns` to `end_ns`. Anything else is an instant, at its event's end. */
struct mark {
    int64_t time_ns;
    int64_t end_ns;
    uint64_t order;
    uint32_t type; /* of its series, like `index` */
    uint32_t index;
    struct event event;
};

static inline bool mark_is_span(const struct mark *mark)
{
    return mark->type == SERIES_REGIONS || mark->type == SERIES_TEAMS;
}

static inline bool mark_is_sample(const struct mark *mark)
{
    return mark->type == SERIES_ON_CPU || mark->type == SERIES_OFF_CPU;
}

static inline bool mark_is_count(const struct mark *mark)
{
    return mark->type == SERIES_CALL_COUNTS || mark->type == SERIES_SAMPLED_COUNTS;
}

/* Stands for a region, a value or a count. Its lower half is the text of the name. */
static inline uint64_t mark_measure(const struct mark *mark)
{
    return mark_is_count(mark) ? (uint64_t)SERIES_CALL_COUNTS << 32 | mark->index
                               : (uint64_t)mark->type << 32 | (uint32_t)mark->event.subject;
}

/* What to call it. Free the text. */
char *mark_title(const struct timeline *timeline, const struct mark *mark);

struct unread_leaf {
    int64_t begin_ns;
    uint64_t node;
    struct timeline_series series;
};

/* Starts zeroed but for the first three, and keeps its memory from one row to the next. */
struct mark_queue {
    const struct timeline *timeline;
    int64_t from_ns;
    int64_t to_ns;
    VECTOR(struct unread_leaf) leaves; /* two heaps */
    VECTOR(struct mark) marks;
    struct typed_events typed;
    uint64_t typed_count;
};

/* Spans are cut to the queue's time. */
void mark_queue_start(struct mark_queue *queue, const struct timeline_row *row);
void mark_queue_release(struct mark_queue *queue);

/* NULL after the last. Of one time, instants come first, and then the longer spans. */
const struct mark *mark_queue_peek(struct mark_queue *queue);
struct mark mark_queue_pop(struct mark_queue *queue);
void mark_queue_push(struct mark_queue *queue, struct mark mark);
