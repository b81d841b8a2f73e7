#include "merger/folded_polls.h"

enum {
    SLICE_NS = 100000,
};

static int64_t length_ns(const struct poll_span *span, uint64_t time)
{
    return clock_length_ns(span->clock, time << span->tick_shift);
}

/* The part of `whole` that falls to one of `count` slices. The parts add up exactly. */
static int64_t share(int64_t whole, int64_t slice, int64_t count)
{
    return share_of(whole, slice + 1, count) - share_of(whole, slice, count);
}

int64_t folded_polls_place(struct row_writer *writer, const struct recorded_polls *polls,
                           size_t count, struct poll_span span)
{
    int64_t inside_ns = 0, whole_ns = 0, slice_count = INT64_MAX;
    for (size_t index = 0; index < count; index++) {
        inside_ns += length_ns(&span, polls[index].inside_time);
        whole_ns = MAX(whole_ns, length_ns(&span, polls[index].span_time));
        slice_count = MIN(slice_count, polls[index].count);
    }
    whole_ns = CLAMP(MAX(whole_ns, inside_ns), 0, MAX(span.limit_ns - span.begin_ns, 0));
    slice_count = CLAMP(whole_ns / SLICE_NS, 1, slice_count);
    int64_t kept_ns = MIN(inside_ns, whole_ns), now_ns = span.begin_ns;

    for (int64_t slice = 0; slice < slice_count; slice++) {
        now_ns += share(whole_ns - kept_ns, slice, slice_count);
        for (size_t index = 0; index < count; index++) {
            const struct recorded_polls *own = &polls[index];
            int64_t own_ns =
                share_of(length_ns(&span, own->inside_time), kept_ns, MAX(inside_ns, 1));
            int64_t end_ns = now_ns + MAX(share(own_ns, slice, slice_count), 1);
            if (writer) {
                row_writer_add_call(writer, own->shape.site, own->shape.kind, now_ns, end_ns);
                row_writer_add_fold(writer, own->shape.kind, share(own->count, slice, slice_count));
            }
            now_ns = end_ns;
        }
    }
    return now_ns;
}
