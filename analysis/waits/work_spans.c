#include "analysis/waits/work_spans.h"

enum {
    WINDOWS = 256,
    NODES_PER_WINDOW = 8,
};

void work_spans_start(struct work_spans *spans, const struct timeline_row *row)
{
    const struct timeline *timeline = spans->timeline;
    bool has_samples = spans->frame_uses;
    spans->series[0] = series_find(timeline, row, has_samples ? SERIES_ON_CPU : SERIES_REGIONS, 0);
    spans->series[1] = has_samples ? series_find(timeline, row, SERIES_OFF_CPU, 0)
                                   : series_find(timeline, row, SERIES_REGIONS, SPAN_PIECES);
    spans->loaded_ns = 0;
    spans->next = spans->spans.count = 0;
}

static void add_event(const struct event *event, void *data)
{
    struct work_spans *spans = data;
    enum frame_use use = FRAME_WAITS;
    if (spans->frame_uses && (uint64_t)event->subject < spans->timeline->header.frames.count)
        use = spans->frame_uses[event->subject];
    else if (!spans->frame_uses &&
             g_str_equal(timeline_text(spans->timeline, (uint32_t)event->subject), spans->region))
        use = FRAME_IS_CHOSEN;
    if (use != FRAME_WAITS && event->amount)
        *VECTOR_ADD(spans->spans) = (struct work_span){
            event->begin_ns, event->begin_ns + event->length_ns, use == FRAME_IS_CHOSEN};
}

static int compare_ends(const void *left, const void *right)
{
    int64_t one = ((const struct work_span *)left)->end_ns;
    int64_t other = ((const struct work_span *)right)->end_ns;
    return (one > other) - (one < other);
}

static void load_window(struct work_spans *spans)
{
    uint64_t node_count = spans->series[0].count + spans->series[1].count;
    int64_t from_ns = spans->loaded_ns;
    spans->loaded_ns += 1 + spans->timeline->header.duration_ns /
                                (int64_t)CLAMP(node_count / NODES_PER_WINDOW, 1, WINDOWS);
    spans->spans.count -= spans->next;
    if (spans->spans.count)
        memmove(spans->spans.items, spans->spans.items + spans->next,
                spans->spans.count * sizeof *spans->spans.items);
    spans->next = 0;
    for (int index = 0; index < 2; index++)
        series_visit(
            (struct series_range){spans->timeline, spans->series[index], from_ns, spans->loaded_ns},
            add_event, spans);
    if (spans->spans.count)
        qsort(spans->spans.items, spans->spans.count, sizeof *spans->spans.items, compare_ends);
}

struct work_seen work_spans_take(struct work_spans *spans, int64_t until_ns)
{
    struct work_seen seen = {0};
    for (;; load_window(spans)) {
        int64_t known_ns = MIN(until_ns, spans->loaded_ns);
        for (; spans->next < spans->spans.count; spans->next++) {
            struct work_span *span = &spans->spans.items[spans->next];
            int64_t taken_ns = span->end_ns <= known_ns ? span->end_ns - span->begin_ns
                               : spans->frame_uses      ? 0
                                                        : MAX(known_ns - span->begin_ns, 0);
            seen.all_ns += taken_ns;
            seen.chosen_ns += span->is_chosen ? taken_ns : 0;
            span->begin_ns += taken_ns;
            if (span->end_ns > known_ns)
                break;
        }
        if (spans->loaded_ns >= MIN(until_ns, spans->timeline->header.duration_ns))
            return seen;
    }
}
