#include "analysis/export/mark_queue.h"

#include "analysis/machine/facts.h"
#include "analysis/profile/sites.h"
#include "formats/heap.h"
#include "formats/totals.h"

#include <inttypes.h>

char *mark_title(const struct timeline *timeline, const struct mark *mark)
{
    if (mark->type != SERIES_TEAMS && !mark_is_sample(mark))
        return g_strdup(timeline_text(timeline, (uint32_t)mark_measure(mark)));
    struct timeline_place place = frame_own_place(timeline, (uint32_t)mark->event.subject);
    g_autofree char *function = place_title(timeline, &place);
    g_autofree char *file = g_path_get_basename(timeline_text(timeline, place.file));
    return mark_is_sample(mark) || g_str_has_prefix(function, "!$omp") ? g_strdup(function)
           : place.line ? g_strdup_printf("!$omp parallel @%s:%" PRIu32, file, place.line)
                        : g_strdup_printf("!$omp parallel @%s", function);
}

static bool is_earlier_leaf(const struct unread_leaf *one, const struct unread_leaf *other)
{
    return one->begin_ns < other->begin_ns;
}

/* A series has a span after those inside it. */
static bool is_earlier(const struct mark *one, const struct mark *other)
{
    if (one->time_ns != other->time_ns)
        return one->time_ns < other->time_ns;
    if (mark_is_span(one) != mark_is_span(other))
        return mark_is_span(other);
    if (one->end_ns != other->end_ns)
        return one->end_ns > other->end_ns;
    return mark_is_span(one) ? one->order > other->order : one->order < other->order;
}

static bool is_wanted(const struct timeline *timeline, const struct timeline_row *row,
                      const struct timeline_series *series)
{
    /* Without a sampler, these only repeat the regions. */
    if (series->type == SERIES_ON_CPU && timeline->header.origin == ORIGIN_OTF2)
        return *facts_find(facts_of_rank(timeline, row->rank), -1, "sampler");
    return !series_repeats_another(timeline, row, series);
}

void mark_queue_start(struct mark_queue *queue, const struct timeline_row *row)
{
    const struct timeline *timeline = queue->timeline;
    queue->leaves.count = queue->marks.count = 0;
    typed_events_start(&queue->typed, timeline, row, queue->from_ns);
    for (uint64_t at = 0; at < row->series.count; at++) {
        struct timeline_series series =
            TIMELINE_RECORD(timeline, struct timeline_series, row->series, at);
        uint64_t count = is_wanted(timeline, row, &series) ? series.nodes.count : 0;
        for (uint64_t index = 0; index < count; index++) {
            struct series_node node =
                TIMELINE_RECORD(timeline, struct series_node, series.nodes, index);
            struct unread_leaf leaf = {node.begin_ns, index, series};
            if (!node.child_count && node.end_ns > queue->from_ns && node.begin_ns < queue->to_ns)
                HEAP_PUSH(queue->leaves, leaf, is_earlier_leaf);
        }
    }
}

void mark_queue_release(struct mark_queue *queue)
{
    g_free(queue->leaves.items);
    g_free(queue->marks.items);
    g_free(queue->typed.log.events.items);
}

void mark_queue_push(struct mark_queue *queue, struct mark mark)
{
    HEAP_PUSH(queue->marks, mark, is_earlier);
}

struct leaf_reading {
    struct mark_queue *queue;
    struct mark next;
};

static void take_event(const struct event *event, void *data)
{
    struct leaf_reading *reading = data;
    struct mark_queue *queue = reading->queue;
    struct mark mark = reading->next;
    reading->next.order++;
    int64_t end_ns = event->begin_ns + event->length_ns;
    if (event->begin_ns >= queue->to_ns ||
        (event->begin_ns < queue->from_ns && end_ns <= queue->from_ns))
        return;
    mark.event = *event;
    mark.event.begin_ns = MAX(event->begin_ns, queue->from_ns);
    mark.end_ns = MIN(end_ns, queue->to_ns);
    mark.event.length_ns = mark.end_ns - mark.event.begin_ns;
    if (mark.event.length_ns != event->length_ns)
        mark.event.amount = share_of(event->amount, mark.event.length_ns, event->length_ns);
    mark.time_ns = mark_is_span(&mark) ? mark.event.begin_ns : mark.end_ns;
    mark_queue_push(queue, mark);
}

const struct mark *mark_queue_peek(struct mark_queue *queue)
{
    for (const int64_t *next_ns = &queue->typed.log.record.time_ns;
         *next_ns < queue->to_ns &&
         (!queue->marks.count || *next_ns <= queue->marks.items->time_ns);) {
        struct leaf_reading reading = {queue, {.order = queue->typed_count, .type = SERIES_VALUES}};
        typed_events_take(&queue->typed, take_event, &reading);
        queue->typed_count = reading.next.order;
    }
    while (queue->leaves.count &&
           (!queue->marks.count || queue->leaves.items->begin_ns <= queue->marks.items->time_ns)) {
        struct unread_leaf leaf = HEAP_POP(queue->leaves, is_earlier_leaf);
        /* A list that ends with the leaf has it as its root. */
        struct record_list nodes = {leaf.series.nodes.offset, leaf.node + 1};
        struct leaf_reading reading = {
            queue,
            {.order = leaf.node << 16, .type = leaf.series.type, .index = leaf.series.index}};
        series_visit((struct series_range){queue->timeline, nodes, 0, INT64_MAX}, take_event,
                     &reading);
    }
    return queue->marks.count ? queue->marks.items : NULL;
}

struct mark mark_queue_pop(struct mark_queue *queue)
{
    return HEAP_POP(queue->marks, is_earlier);
}
