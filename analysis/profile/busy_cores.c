/* An exact histogram would need all calls in the order of time. So the time is cut into slices, and
 * the busy threads are counted at one instant of each. */
#include "analysis/profile/call_pass.h"
#include "analysis/profile/cpu_use.h"
#include "analysis/profile/samples.h"
#include "analysis/profile/series_sums.h"
#include "analysis/registry.h"

#include <stdatomic.h>

enum {
    MAX_SLICES = 1 << 20,
    BUSY = 1,
};

/* Added to the count of threads while what one does was not recorded. */
#define UNRECORDED (INT64_C(1) << 32)

struct slices {
    const struct selection *selection;
    unsigned shift;
    size_t count;
    _Atomic int64_t *changes; /* of the count, from the slice before */
    struct cpu_uses uses;
};

/* The first slice whose instant is not before that time. Instants are scattered in their slices,
 * so that they keep step with no loop of the program. */
HOT_INLINE size_t slice_from(const struct slices *slices, int64_t time_ns)
{
    const struct selection *selection = slices->selection;
    if (time_ns >= selection->to_ns)
        return slices->count;
    uint64_t offset_ns = (uint64_t)MAX(time_ns - selection->from_ns, 0);
    uint64_t slice = offset_ns >> slices->shift;
    uint64_t instant_ns = hash_top_bits(slice) >> (63 - slices->shift) >> 1;
    return slice + (instant_ns < offset_ns - (slice << slices->shift));
}

HOT_INLINE void add_stretch(const struct slices *slices, int64_t begin_ns, int64_t end_ns,
                            int64_t change)
{
    size_t first = slice_from(slices, begin_ns), end = slice_from(slices, end_ns);
    if (first >= end)
        return;
    atomic_fetch_add_explicit(&slices->changes[first], change, memory_order_relaxed);
    atomic_fetch_sub_explicit(&slices->changes[end], change, memory_order_relaxed);
}

static void add_block(const struct chosen_calls *calls, void *data)
{
    for (size_t index = calls->first; index < calls->end; index++) {
        const struct call *call = &calls->block->calls.items[index];
        bool is_unrecorded = !call->site || chosen_class(calls, (int64_t)index) == CLASS_PAUSE;
        add_stretch(data, call->begin_ns, call->end_ns, (is_unrecorded ? UNRECORDED : 0) - BUSY);
    }
}

static void add_sample(const struct event *sample, void *data)
{
    struct slices *slices = data;
    if (cpu_use_of_frame(&slices->uses, (uint32_t)sample->subject) == CPU_EFFECTIVE)
        add_stretch(slices, sample->begin_ns, sample->begin_ns + sample->length_ns, BUSY);
}

static void add_samples(struct slices *slices, const struct timeline_row *row)
{
    series_visit_overlapping(
        series_of_row(slices->uses.contexts.timeline, slices->selection, row, SERIES_ON_CPU, 0),
        add_sample, slices);
}

/* By the count of threads, and last the time for which it is not known. Empties the changes. */
static int64_t *take_histogram(const struct slices *slices)
{
    int64_t row_count = slices->selection->rows->len, count = 0;
    int64_t *times_ns = g_new0(int64_t, (size_t)row_count + 2);
    int64_t left_ns = slices->selection->to_ns - slices->selection->from_ns;
    for (size_t slice = 0; slice <= slices->count; slice++) {
        int64_t length_ns = MIN(left_ns, INT64_C(1) << slices->shift);
        count += atomic_load_explicit(&slices->changes[slice], memory_order_relaxed);
        atomic_store_explicit(&slices->changes[slice], 0, memory_order_relaxed);
        times_ns[count >= UNRECORDED / 2 ? row_count + 1 : CLAMP(count, 0, row_count)] += length_ns;
        left_ns -= length_ns;
    }
    return times_ns;
}

static int64_t *histogram_of_calls(struct slices *slices, const struct timeline *timeline)
{
    const struct selection *selection = slices->selection;
    call_pass_run(&(struct call_pass){0, add_block, NULL, slices}, timeline, selection);
    for (guint index = 0; index < selection->rows->len; index++) {
        struct timeline_row row = selection_row(selection, timeline, index);
        if (row.call_count || timeline->header.origin != ORIGIN_RECORDING)
            add_stretch(slices, row.begin_ns, row.end_ns, BUSY);
        else
            add_samples(slices, &row);
    }
    return take_histogram(slices);
}

/* NULL unless every thread was sampled. */
static int64_t *histogram_of_samples(struct slices *slices, const struct timeline *timeline)
{
    for (guint index = 0; index < slices->selection->rows->len; index++) {
        struct timeline_row row = selection_row(slices->selection, timeline, index);
        if (!row_has_samples(timeline, slices->selection, &row))
            return NULL;
        add_samples(slices, &row);
    }
    return take_histogram(slices);
}

static void fill(struct table *table, const struct timeline *timeline,
                 const struct selection *selection)
{
    struct slices slices = {selection, .uses = {{timeline}}};
    int64_t length_ns = selection->to_ns - selection->from_ns;
    while ((length_ns - 1) >> slices.shift >= MAX_SLICES)
        slices.shift++;
    slices.count = (size_t)((length_ns - 1) >> slices.shift) + 1;
    slices.changes = g_malloc0_n(slices.count + 1, sizeof *slices.changes);
    g_autofree int64_t *times_ns = histogram_of_calls(&slices, timeline);
    g_autofree int64_t *sampled_ns = histogram_of_samples(&slices, timeline);
    g_free((void *)slices.changes);
    cpu_uses_release(&slices.uses);

    for (guint count = 0; count <= selection->rows->len + 1; count++) {
        bool is_count = count <= selection->rows->len;
        if (!times_ns[count] && !(sampled_ns && sampled_ns[count]))
            continue;
        table_add(table, value_if(is_count, VALUE_ID, count));
        table_add(table, value_number(VALUE_TIME, times_ns[count]));
        table_add(table, value_ratio((double)times_ns[count], (double)length_ns));
        table_add(table,
                  value_if(sampled_ns && is_count, VALUE_TIME, sampled_ns ? sampled_ns[count] : 0));
    }
}

static const struct column columns[] = {
    {"cores", VALUE_ID, "threads that are busy at once; empty while one is paused or not recorded"},
    {"time_s", VALUE_TIME, "for how long so many are outside MPI and OpenMP's waits"},
    {"share", VALUE_RATIO, "of the chosen time"},
    {"effective_s", VALUE_TIME, "for how long so many have a CPU for effective work, from samples"},
};

const struct analysis busy_cores_analysis = {
    "busy_cores", "The histogram of busy cores over the chosen ranks",
    columns,      G_N_ELEMENTS(columns),
    fill,
};
