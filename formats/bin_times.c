#include "formats/bin_times.h"

#include "formats/varint.h"

enum {
    SPARE_BINS = 2, /* what ends with the last bin changes the two after it */
};

void bin_times_release(struct bin_times *bins)
{
    g_free(bins->changes);
    g_free(bins->has_change);
    g_free(bins->current);
    *bins = (struct bin_times){0};
}

void bin_times_start(struct bin_times *bins, const struct timeline *timeline, int64_t first_bin,
                     size_t bin_count, uint32_t shift)
{
    while (bins->capacity && bins->next_bin < bins->bin_count + SPARE_BINS)
        bin_times_take_run(bins, bins->bin_count + SPARE_BINS - bins->next_bin);
    if (bin_count + SPARE_BINS > bins->capacity) {
        bin_times_release(bins);
        bins->capacity = bin_count + SPARE_BINS;
        bins->changes = g_new0(uint64_t, bins->capacity * timeline->kind_count);
        bins->has_change = g_new0(uint8_t, bins->capacity);
        bins->current = g_new0(uint64_t, timeline->kind_count);
    }
    bins->timeline = timeline;
    bins->kind_count = timeline->kind_count;
    bins->shift = shift;
    bins->bin_count = bin_count;
    bins->next_bin = 0;
    bins->from_ns = first_bin << shift;
    bins->to_ns = MIN((first_bin + (int64_t)bin_count) << shift, timeline->header.duration_ns);
}

HOT_INLINE void change(const struct bin_times *bins, size_t bin, uint32_t kind, uint64_t by_ns)
{
    bins->changes[bin * bins->kind_count + kind] += by_ns;
    bins->has_change[bin] = true;
}

HOT_INLINE void add_interval(const struct bin_times *bins, uint32_t kind, int64_t begin_ns,
                             int64_t end_ns)
{
    uint64_t begin = (uint64_t)(begin_ns - bins->from_ns), end = (uint64_t)(end_ns - bins->from_ns);
    size_t first = begin >> bins->shift, last = end >> bins->shift;
    if (LIKELY(first == last)) {
        change(bins, first, kind, end - begin);
        change(bins, first + 1, kind, begin - end);
        return;
    }
    uint64_t width = 1ULL << bins->shift, before = begin & (width - 1), after = end & (width - 1);
    change(bins, first, kind, width - before);
    change(bins, first + 1, kind, before);
    change(bins, last, kind, after - width);
    change(bins, last + 1, kind, -after);
}

static void add_calls(const struct bin_times *bins, const struct call *calls, size_t count,
                      int64_t from_ns, int64_t to_ns)
{
    /* A copy, which the stores to the bins cannot be taken to change. */
    const struct bin_times local = *bins;
    const struct timeline_site *sites = bins->timeline->sites;
    for (const struct call *call = calls; call < calls + count && call->begin_ns < to_ns; call++)
        add_interval(&local, sites[call->site].kind, MAX(call->begin_ns, from_ns),
                     MIN(call->end_ns, to_ns));
}

static void add_outline(const struct bin_times *bins, const struct timeline_row *row,
                        int64_t from_ns, int64_t to_ns)
{
    add_interval(bins, KIND_COMPUTING, from_ns, to_ns);
    if (row->begin_ns > from_ns)
        add_interval(bins, KIND_UNRECORDED, from_ns, MIN(row->begin_ns, to_ns));
    if (row->end_ns < to_ns)
        add_interval(bins, KIND_UNRECORDED, MAX(row->end_ns, from_ns), to_ns);
}

void row_scan_start(struct row_scan *scan, const struct timeline *timeline, uint32_t row)
{
    scan->row = timeline_row(timeline, row);
    scan->loaded_block = UINT64_MAX;
}

void bin_times_add_row(struct bin_times *bins, struct bin_times *wider, struct row_scan *scan)
{
    const struct timeline *timeline = bins->timeline;
    int64_t from_ns = bins->from_ns, to_ns = bins->to_ns;
    if (from_ns >= to_ns)
        return;
    add_outline(bins, &scan->row, from_ns, to_ns);
    if (wider)
        add_outline(wider, &scan->row, from_ns, to_ns);

    for (uint64_t index = row_find_block(timeline, &scan->row, from_ns);
         index < scan->row.blocks.count; index++) {
        struct call_block_entry entry = row_block_entry(timeline, &scan->row, index);
        if (entry.begin_ns >= to_ns)
            break;
        if (scan->is_for_one_range && (entry.begin_ns < from_ns || entry.end_ns > to_ns))
            call_block_read_near(&scan->block, timeline, &entry, from_ns, to_ns);
        else if (scan->loaded_block != index)
            call_block_read(&scan->block, timeline, &entry, PART_CALLS);
        scan->loaded_block = index;
        size_t first = call_block_find(&scan->block, from_ns);
        size_t count = scan->block.calls.count - first;
        if (count)
            add_calls(bins, scan->block.calls.items + first, count, from_ns, to_ns);
        if (count && wider)
            add_calls(wider, scan->block.calls.items + first, count, from_ns, to_ns);
    }
}

void bin_times_add_at(struct bin_times *bins, int64_t time_ns, const uint64_t *times)
{
    size_t bin = (size_t)(time_ns - bins->from_ns) >> bins->shift;
    for (uint32_t kind = 0; kind < bins->kind_count; kind++) {
        change(bins, bin, kind, times[kind]);
        change(bins, bin + 1, kind, -times[kind]);
    }
}

void bin_times_add(struct bin_times *to, const struct bin_times *from)
{
    size_t kind_count = from->kind_count;
    const uint8_t *end = from->has_change + from->bin_count + SPARE_BINS;
    for (const uint8_t *next = from->has_change;
         next < end && (*next || (next = memchr(next, true, (size_t)(end - next)))); next++) {
        size_t bin = (size_t)(next - from->has_change);
        to->has_change[bin] = true;
        for (size_t at = bin * kind_count; at < (bin + 1) * kind_count; at++)
            to->changes[at] += from->changes[at];
    }
}

void bin_times_pack(const struct bin_times *bins, ByteVector *bytes)
{
    for (size_t at = 0, last = 0; at < (bins->bin_count + SPARE_BINS) * bins->kind_count; at++) {
        if (!bins->changes[at])
            continue;
        VECTOR_RESERVE(*bytes, bytes->count + 2 * VARINT_SLACK);
        uint8_t *to = varint_put(bytes->items + bytes->count, at - last);
        bytes->count = (size_t)(varint_put_signed(to, (int64_t)bins->changes[at]) - bytes->items);
        last = at;
    }
}

void bin_times_unpack(struct bin_times *bins, const uint8_t *bytes, const uint8_t *end)
{
    for (size_t at = 0; bytes < end;) {
        at += varint_take(&bytes);
        change(bins, at / bins->kind_count, (uint32_t)(at % bins->kind_count),
               (uint64_t)varint_take_signed(&bytes));
    }
}

/* Moves `current` to the next bin, and returns whether it changed. */
static bool bin_times_take(struct bin_times *bins)
{
    size_t bin = bins->next_bin++, kind_count = bins->kind_count;
    if (!bins->has_change[bin])
        return false;
    bins->has_change[bin] = false;
    uint64_t *changes = &bins->changes[bin * kind_count], *current = bins->current;
    for (size_t kind = 0; kind < kind_count; kind++) {
        current[kind] += changes[kind];
        changes[kind] = 0;
    }
    return true;
}

size_t bin_times_take_run(struct bin_times *bins, size_t most_count)
{
    bin_times_take(bins);
    const uint8_t *next = bins->has_change + bins->next_bin;
    if (most_count == 1 || *next)
        return 1;
    const uint8_t *next_change = memchr(next, true, most_count - 1);
    size_t unchanged_count = next_change ? (size_t)(next_change - next) : most_count - 1;
    bins->next_bin += unchanged_count;
    return 1 + unchanged_count;
}

struct cell cell_of_times(const struct timeline *timeline, const uint64_t *times)
{
    uint64_t present = 0, call_ns = 0, top_ns = 0, top_call = 0;
    for (uint32_t kind = KIND_FIRST_CALL; kind < timeline->kind_count; kind++) {
        uint64_t time_ns = times[kind];
        present |= (uint64_t)(time_ns != 0) << timeline->kinds[kind].present_bit;
        call_ns += time_ns;
        top_call = time_ns > top_ns ? kind : top_call;
        top_ns = MAX(top_ns, time_ns);
    }
    uint64_t all_ns = times[KIND_COMPUTING], unrecorded_ns = times[KIND_UNRECORDED];
    uint64_t computing_ns = all_ns - unrecorded_ns - call_ns;
    present |= (uint64_t)(unrecorded_ns != 0) << KIND_UNRECORDED;
    present |= (uint64_t)(computing_ns != 0) << KIND_COMPUTING;

    double share = call_ns ? SHARE_FULL * (double)(int64_t)call_ns / (double)(int64_t)all_ns : 0;
    unsigned whole_share = (unsigned)CLAMP(share, 0, SHARE_FULL);
    return (struct cell){
        .present = present,
        .top_call = top_call,
        .call_share = MIN(whole_share + (share > whole_share), SHARE_FULL),
        .dominance = unrecorded_ns >= MAX(computing_ns, top_ns) ? DOMINANT_UNRECORDED
                     : computing_ns >= top_ns                   ? DOMINANT_COMPUTING
                                                                : DOMINANT_TOP_CALL,
    };
}

void bin_times_take_cells(struct bin_times *bins, struct cell *cells)
{
    for (size_t bin = 0, count = bins->bin_count; bin < count;) {
        size_t end = bin + bin_times_take_run(bins, count - bin);
        struct cell cell = cell_of_times(bins->timeline, bins->current);
        while (bin < end)
            cells[bin++] = cell;
    }
}
