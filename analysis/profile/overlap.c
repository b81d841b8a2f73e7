/* Readings come in the order of time, and spans in any. So the readings are taken a window at a
 * time, with the spans that start in it and those that are still open. */
#include "analysis/profile/overlap.h"

#include "formats/totals.h"

enum {
    READINGS_PER_WINDOW = 4096,
};

/* Sums from the first reading on. The amount may wrap, since only differences count. */
struct running_sum {
    int64_t covered_ns;
    uint64_t amount;
};

struct reading {
    int64_t begin_ns;
    int64_t length_ns;
    int64_t amount;
    struct running_sum before;
};

struct window {
    struct series_range readings;
    struct series_range spans; /* its range is the window's */
    struct int_map *sums;
    VECTOR(struct event) open_spans;
    struct running_sum total;
    int64_t last_end_ns;
    size_t count;
    struct reading held[READINGS_PER_WINDOW];
};

static struct running_sum sum_before(const struct window *window, int64_t time_ns)
{
    time_ns = CLAMP(time_ns, window->readings.from_ns, window->readings.to_ns);
    const struct reading *last = window->held;
    for (size_t count = window->count; count > 1; count -= count / 2)
        last += last[count / 2].begin_ns < time_ns ? count / 2 : 0;
    int64_t passed_ns = time_ns - last->begin_ns;
    if (passed_ns <= 0)
        return last->before;
    int64_t amount = passed_ns >= last->length_ns
                         ? last->amount
                         : share_of(last->amount, passed_ns, last->length_ns);
    return (struct running_sum){last->before.covered_ns + MIN(passed_ns, last->length_ns),
                                last->before.amount + (uint64_t)amount};
}

static void add_span(const struct event *span, void *data)
{
    struct window *window = data;
    if (!span->amount)
        return;
    struct running_sum begin = sum_before(window, span->begin_ns);
    struct running_sum end = sum_before(window, span->begin_ns + span->length_ns);
    if (end.covered_ns != begin.covered_ns || end.amount != begin.amount) {
        struct int_map_entry *sum = int_map_get(window->sums, (uint64_t)span->subject);
        sum->first += end.covered_ns - begin.covered_ns;
        sum->second = (int64_t)((uint64_t)sum->second + end.amount - begin.amount);
    }
    if (span->begin_ns + span->length_ns > window->last_end_ns)
        *VECTOR_ADD(window->open_spans) = *span;
}

static void finish_window(struct window *window)
{
    size_t open_count = window->open_spans.count;
    window->open_spans.count = 0;
    for (size_t index = 0; index < open_count; index++) {
        struct event span = window->open_spans.items[index];
        add_span(&span, window);
    }
    window->spans.to_ns = MIN(window->last_end_ns + 1, window->readings.to_ns);
    series_visit(window->spans, add_span, window);
    window->spans.from_ns = window->spans.to_ns;
    window->count = 0;
}

static void add_reading(const struct event *event, void *data)
{
    struct window *window = data;
    /* A second reading at one time is of a call too short for the clock, and not of what follows.
     */
    if (!event->length_ns && window->readings.timeline->header.origin == ORIGIN_PARAVER)
        return;
    int64_t end_ns = MAX(event->begin_ns + event->length_ns, window->last_end_ns);
    int64_t begin_ns = MAX(event->begin_ns, window->last_end_ns);
    window->held[window->count++] =
        (struct reading){begin_ns, end_ns - begin_ns, event->amount, window->total};
    window->total.covered_ns += end_ns - begin_ns;
    window->total.amount += (uint64_t)event->amount;
    window->last_end_ns = end_ns;
    if (window->count == READINGS_PER_WINDOW)
        finish_window(window);
}

void overlap_sum(struct series_range readings, struct record_list spans, struct int_map *sums)
{
    if (!readings.nodes.count || !spans.count)
        return;
    g_autofree struct window *window = g_new(struct window, 1);
    memset(window, 0, offsetof(struct window, held));
    window->readings = readings;
    window->spans = (struct series_range){readings.timeline, spans};
    window->sums = sums;
    /* One that starts earlier may reach into the chosen time. */
    readings.from_ns = 0;
    series_visit(readings, add_reading, window);
    if (window->count)
        finish_window(window);
    g_free(window->open_spans.items);
}
