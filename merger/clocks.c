#include "merger/clocks.h"

GHashTable *clocks_new(void)
{
    return g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, g_free);
}

const struct run_clock *clocks_add(GHashTable *clocks, const struct recording_file *file)
{
    const struct recording_header *header = &file->header;
    struct run_clock *clock = g_hash_table_lookup(clocks, &header->clock_id);
    if (!clock) {
        clock = g_new(struct run_clock, 1);
        *clock = (struct run_clock){.first_ticks = UINT64_MAX};
        g_hash_table_insert(clocks, g_memdup2(&header->clock_id, sizeof header->clock_id), clock);
    }
    struct clock_anchor first = header->anchors[0];
    uint64_t first_ticks = first.ticks >> header->tick_shift << header->tick_shift;
    clock->first_ticks = MIN(clock->first_ticks, first_ticks);

    /* The rank that ran longest knows the rate best. */
    int64_t baseline_ns = file->last_anchor.monotonic_ns - first.monotonic_ns;
    if (baseline_ns > clock->baseline_ns ||
        (baseline_ns == clock->baseline_ns && header->rank < clock->reference_rank)) {
        clock->baseline_ns = baseline_ns;
        clock->reference_rank = header->rank;
        clock->reference_ticks = first.ticks;
        clock->reference_ns = header->start_unix_ns;
        clock->scaled_ns_per_tick = (int64_t)(((__int128)baseline_ns << CLOCK_SCALE_BITS) /
                                              (file->last_anchor.ticks - first.ticks));
    }
    return clock;
}

int64_t clocks_align(GHashTable *clocks)
{
    g_autoptr(GList) all = g_hash_table_get_values(clocks);
    int64_t start_unix_ns = INT64_MAX;
    for (GList *item = all; item; item = item->next) {
        const struct run_clock *clock = item->data;
        start_unix_ns = MIN(start_unix_ns, clock_to_ns(clock, clock->first_ticks));
    }
    for (GList *item = all; item; item = item->next)
        ((struct run_clock *)item->data)->reference_ns -= start_unix_ns;
    return start_unix_ns;
}
