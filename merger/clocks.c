#include "merger/clocks.h"

#include <math.h>

void clocks_init(struct clocks *clocks)
{
    *clocks = (struct clocks){g_hash_table_new(g_int64_hash, g_int64_equal),
                              g_ptr_array_new_with_free_func(g_free)};
}

void clocks_release(struct clocks *clocks)
{
    g_hash_table_unref(clocks->by_id);
    g_ptr_array_unref(clocks->all);
}

struct run_clock clock_of_file(const struct recording_file *file)
{
    const struct recording_header *header = &file->header;
    struct clock_anchor first = header->anchors[0];
    int64_t baseline_ns = file->last_anchor.monotonic_ns - first.monotonic_ns;
    return (struct run_clock){
        .id = header->clock_id,
        .reference_ticks = first.ticks,
        .reference_ns = header->start_unix_ns,
        .scaled_ns_per_tick = (int64_t)(((__int128)baseline_ns << CLOCK_SCALE_BITS) /
                                        (file->last_anchor.ticks - first.ticks)),
        .baseline_ns = baseline_ns,
        .reference_rank = header->rank,
        .first_rank = header->rank,
        .first_ticks = first.ticks >> header->tick_shift << header->tick_shift,
    };
}

struct run_clock *clocks_add(struct clocks *clocks, const struct run_clock *seen)
{
    struct run_clock *clock = g_hash_table_lookup(clocks->by_id, &seen->id);
    if (!clock) {
        g_ptr_array_add(clocks->all, clock = g_memdup2(seen, sizeof *seen));
        g_hash_table_insert(clocks->by_id, &clock->id, clock);
    }
    struct run_clock before = *clock;
    /* The rank that ran longest knows the rate best. */
    if (seen->baseline_ns > clock->baseline_ns ||
        (seen->baseline_ns == clock->baseline_ns && seen->reference_rank < clock->reference_rank))
        *clock = *seen;
    clock->first_ticks = MIN(before.first_ticks, seen->first_ticks);
    clock->first_rank = MIN(before.first_rank, seen->first_rank);
    return clock;
}

static int compare_first_ranks(const void *left, const void *right)
{
    return (int)(*(struct run_clock *const *)left)->first_rank -
           (int)(*(struct run_clock *const *)right)->first_rank;
}

int64_t clocks_align(struct clocks *clocks)
{
    g_ptr_array_sort(clocks->all, compare_first_ranks);
    struct run_clock **all = (struct run_clock **)clocks->all->pdata;
    int64_t start_ns = INT64_MAX;
    for (guint index = 0; index < clocks->all->len; index++)
        start_ns = MIN(start_ns, clock_to_ns(all[index], all[index]->first_ticks));
    for (guint index = 0; index < clocks->all->len; index++) {
        all[index]->index = index;
        all[index]->reference_ns -= start_ns;
    }
    return start_ns;
}

void clock_correct(struct run_clock *clock, double offset_ns, double rate)
{
    clock->reference_ns += llround(offset_ns + rate * (double)clock->reference_ns);
    clock->scaled_ns_per_tick += llround(rate * (double)clock->scaled_ns_per_tick);
}

int64_t clock_bend(const struct run_clock *clock, int64_t time_ns)
{
    struct clock_stretches stretches = clock->stretches;
    int64_t within_ns = CLAMP(time_ns, 0, ((int64_t)stretches.count << stretches.shift) - 1);
    const int64_t *ends_ns = clock->bends_ns + (within_ns >> stretches.shift);
    __int128 rise =
        (__int128)(ends_ns[1] - ends_ns[0]) * (within_ns % (INT64_C(1) << stretches.shift));
    return (int64_t)((uint64_t)time_ns + (uint64_t)(ends_ns[0] + (rise >> stretches.shift)));
}
