#include "analysis/picture/loop_spans.h"

#include "formats/series.h"

enum {
    SAMPLES_PER_NODE = 512,
    /* Summing a bin reads a block at each of its ends. */
    SAMPLES_PER_SUM = 2 * SAMPLES_PER_NODE,
    /* A longer one is seen only from its start. */
    LONGEST_SAMPLE_NS = 100000000,
};

/* A vote that the holder of a majority always wins. */
struct bin {
    uint32_t loop;
    int64_t lead_ns;
};

struct binning {
    const struct hot_loops *hot;
    int64_t first;
    int64_t count;
    unsigned shift;
    struct bin *bins;
};

static uint32_t loop_of_frame(const struct hot_loops *hot, uint64_t frame)
{
    struct loop_stack stack = hot_loops_stack(hot, frame);
    return stack.is_waiting ? NO_LOOP : stack.loop;
}

static void vote(struct bin *bin, uint32_t loop, int64_t time_ns)
{
    bin->lead_ns += bin->loop == loop ? time_ns : -time_ns;
    if (bin->lead_ns < 0)
        *bin = (struct bin){loop, -bin->lead_ns};
}

static void add_sample(const struct event *sample, void *data)
{
    const struct binning *work = data;
    int64_t end_ns = sample->begin_ns + sample->length_ns;
    for (int64_t bin = MAX(sample->begin_ns >> work->shift, work->first);
         bin < work->first + work->count && bin << work->shift < end_ns; bin++)
        vote(&work->bins[bin - work->first], loop_of_frame(work->hot, (uint64_t)sample->subject),
             MIN(end_ns, (bin + 1) << work->shift) - MAX(sample->begin_ns, bin << work->shift));
}

static void sum_bins(const struct binning *work, struct series_range range)
{
    CLEANUP(int_map_release) struct int_map by_frame = {0}, by_loop = {0};
    for (int64_t bin = 0; bin < work->count; bin++) {
        range.from_ns = (work->first + bin) << work->shift;
        range.to_ns = (work->first + bin + 1) << work->shift;
        int_map_clear(&by_frame);
        int_map_clear(&by_loop);
        series_sum(range, &by_frame);
        for (const struct int_map_entry *sum = NULL; (sum = int_map_next(&by_frame, sum));) {
            uint32_t loop = loop_of_frame(work->hot, int_map_key(sum));
            int64_t time_ns = int_map_get(&by_loop, loop)->first += sum->second;
            if (time_ns > work->bins[bin].lead_ns)
                work->bins[bin] = (struct bin){loop, time_ns};
        }
    }
}

static struct series_range samples_of(const struct hot_loops *hot,
                                      const struct loop_spans_request *request)
{
    struct timeline_row row = timeline_row(hot->timeline, request->row);
    return (struct series_range){hot->timeline, series_find(hot->timeline, &row, SERIES_ON_CPU, 0),
                                 request->from_ns - LONGEST_SAMPLE_NS, request->to_ns};
}

uint64_t loop_spans_cost(const struct hot_loops *hot, const struct loop_spans_request *request)
{
    double share = (double)(request->to_ns - request->from_ns) /
                   (double)MAX(hot->timeline->header.duration_ns, 1);
    double count = (double)samples_of(hot, request).nodes.count * SAMPLES_PER_NODE * MIN(share, 1);
    return MIN((uint64_t)count + SAMPLES_PER_SUM, (uint64_t)request->bin_count * SAMPLES_PER_SUM);
}

void loop_spans_query(const struct hot_loops *hot, const struct loop_spans_request *request,
                      GArray *spans)
{
    int64_t from_ns = MAX(request->from_ns, 0),
            to_ns = MIN(request->to_ns, hot->timeline->header.duration_ns);
    if (from_ns >= to_ns)
        return;
    struct binning work = {hot};
    while ((request->to_ns - request->from_ns) >> work.shift > request->bin_count)
        work.shift++;
    work.first = from_ns >> work.shift;
    work.count = ((to_ns - 1) >> work.shift) + 1 - work.first;
    g_autofree struct bin *bins = work.bins = g_new0(struct bin, work.count);
    if (request->bin_count == 1 ||
        loop_spans_cost(hot, request) < (uint64_t)request->bin_count * SAMPLES_PER_SUM)
        series_visit(samples_of(hot, request), add_sample, &work);
    else
        sum_bins(&work, samples_of(hot, request));

    for (int64_t bin = 0, end = 0; bin < work.count; bin = end) {
        for (end = bin + 1; end < work.count && bins[end].lead_ns && bins[bin].lead_ns &&
                            bins[end].loop == bins[bin].loop;)
            end++;
        struct loop_span span = {(work.first + bin) << work.shift, (work.first + end) << work.shift,
                                 request->row, bins[bin].loop};
        if (bins[bin].lead_ns && span.loop != NO_LOOP)
            g_array_append_val(spans, span);
    }
}

uint32_t loop_at_time(const struct hot_loops *hot, uint32_t row, int64_t time_ns)
{
    g_autoptr(GArray) spans = g_array_new(false, false, sizeof(struct loop_span));
    loop_spans_query(hot, &(struct loop_spans_request){row, time_ns, time_ns + 1, 1}, spans);
    return spans->len ? g_array_index(spans, struct loop_span, 0).loop : NO_LOOP;
}
