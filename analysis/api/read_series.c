#include "analysis/api/reader.h"
#include "formats/series.h"
#include "formats/totals.h"

#include <math.h>

struct leaf_reading {
    const struct timeline *timeline;
    const struct selection *selection;
    struct cursor *cursor;
    const char *measure;
};

#define ADD_EVENT(cursor, type, ...)                                                               \
    do {                                                                                           \
        VECTOR_RESERVE((cursor)->batch, (cursor)->batch.count + sizeof(type));                     \
        *(type *)((cursor)->batch.items + (cursor)->batch.count) =                                 \
            (type){__VA_ARGS__, .rank = (int32_t)(cursor)->row.rank,                               \
                   .thread = (int32_t)(cursor)->row.thread};                                       \
        (cursor)->batch.count += sizeof(type);                                                     \
    } while (0)

static void take_event(const struct event *event, void *data)
{
    const struct leaf_reading *reading = data;
    struct cursor *cursor = reading->cursor;
    int64_t begin_ns = MAX(event->begin_ns, reading->selection->from_ns);
    int64_t end_ns = MIN(event->begin_ns + event->length_ns, reading->selection->to_ns);
    bool starts_here = begin_ns == event->begin_ns;
    if (begin_ns >= reading->selection->to_ns || (!starts_here && end_ns <= begin_ns))
        return;
    if (cursor->sort == SORT_REGIONS) {
        ADD_EVENT(cursor, struct ranktape_region,
                  timeline_text(reading->timeline, (uint32_t)event->subject), begin_ns, end_ns,
                  starts_here);
    } else if (cursor->sort == SORT_VALUES) {
        bool is_text = event->amount && isnan(event_value(event));
        ADD_EVENT(cursor, struct ranktape_named_value,
                  timeline_text(reading->timeline, (uint32_t)event->subject),
                  is_text ? timeline_text(reading->timeline, (uint32_t)event->amount) : NULL,
                  begin_ns, event_value(event));
    } else {
        /* As a difference, the amounts of adjoining times add up exactly. */
        int64_t amount =
            end_ns - begin_ns == event->length_ns
                ? event->amount
                : share_of(event->amount, end_ns - event->begin_ns, event->length_ns) -
                      share_of(event->amount, begin_ns - event->begin_ns, event->length_ns);
        ADD_EVENT(cursor, struct ranktape_sample, reading->measure, begin_ns, end_ns, amount,
                  .stack = series_has_frames(cursor->series.type) ? (uint32_t)event->subject : 0);
    }
}

static bool is_wanted(const struct timeline *timeline, const struct cursor *cursor)
{
    uint32_t index = (uint32_t)cursor->series.index;
    switch (cursor->series.type) {
    case SERIES_ON_CPU:
    case SERIES_OFF_CPU:
        return cursor->sort == SORT_SAMPLES && !index;
    case SERIES_REGIONS:
        return cursor->sort == SORT_REGIONS && !index;
    case SERIES_VALUES:
        return cursor->sort == SORT_VALUES && !index;
    case SERIES_SAMPLED_COUNTS:
        return cursor->sort == SORT_COUNTS;
    case SERIES_CALL_COUNTS:
        /* Beside samples, these would count the same again. */
        return cursor->sort == SORT_COUNTS &&
               !series_find(timeline, &cursor->row, SERIES_SAMPLED_COUNTS, index).count;
    default:
        return false;
    }
}

static bool take_leaf(ranktape_reader *reader, struct cursor *cursor)
{
    const struct timeline *timeline = reader->trace->run->timeline;
    const struct selection *selection = &reader->trace->selection;
    struct timeline_series *series = &cursor->series;
    while (cursor->next_block == series->nodes.count) {
        if (cursor->next_series == cursor->row.series.count)
            return false;
        *series = TIMELINE_RECORD(timeline, struct timeline_series, cursor->row.series,
                                  cursor->next_series++);
        cursor->next_block = is_wanted(timeline, cursor) ? 0 : series->nodes.count;
    }
    struct series_node node =
        TIMELINE_RECORD(timeline, struct series_node, series->nodes, cursor->next_block++);
    if (node.child_count || node.end_ns <= selection->from_ns || node.begin_ns >= selection->to_ns)
        return true;
    struct leaf_reading reading = {
        timeline,
        selection,
        cursor,
        series->type == SERIES_ON_CPU    ? "on_cpu_ns"
        : series->type == SERIES_OFF_CPU ? "off_cpu_ns"
                                         : timeline_text(timeline, (uint32_t)series->index),
    };
    /* A list that ends with the leaf has it as its root. */
    struct record_list nodes = {series->nodes.offset, cursor->next_block};
    series_visit((struct series_range){timeline, nodes, 0, INT64_MAX}, take_event, &reading);
    return true;
}

int ranktape_next_regions(ranktape_reader *reader, const struct ranktape_region **regions)
{
    return READER_NEXT(reader, SORT_REGIONS, take_leaf, regions);
}

int ranktape_next_values(ranktape_reader *reader, const struct ranktape_named_value **values)
{
    return READER_NEXT(reader, SORT_VALUES, take_leaf, values);
}

int ranktape_next_samples(ranktape_reader *reader, const struct ranktape_sample **samples)
{
    return READER_NEXT(reader, SORT_SAMPLES, take_leaf, samples);
}

int ranktape_next_counts(ranktape_reader *reader, const struct ranktape_sample **counts)
{
    return READER_NEXT(reader, SORT_COUNTS, take_leaf, counts);
}
