/* Rehearses the matching to correct the clocks, and then until no message goes backwards. */
#include "merger/clock_fit.h"
#include "merger/meetings.h"
#include "merger/merge.h"

enum {
    MAX_PUSH_ROUNDS = 12,
};

static bool rehearse(struct merge *merge, enum purpose purpose, GError **error)
{
    if (!merge_read(merge, purpose, error))
        return false;
    progress_begin(&merge->progress, "correcting clocks",
                   shuffle_size_bytes(merge->messages) + shuffle_size_bytes(merge->arrivals));
    match_messages(merge);
    if (purpose == FOR_CLOCKS)
        meetings_bound_clocks(merge);
    return merge_check_scratch(merge, error);
}

static void widen(struct clock_span *span, struct clock_span by)
{
    *span = (struct clock_span){MIN(span->begin_ns, by.begin_ns), MAX(span->end_ns, by.end_ns)};
}

static void take_spans(uint32_t from, struct parcel *parcel, void *spans)
{
    (void)from;
    while (parcel->next < parcel->end) {
        uint64_t clock = parcel_take_number(parcel);
        widen((struct clock_span *)spans + clock, PARCEL_TAKE(parcel, struct clock_span));
    }
}

/* For the first merger. */
static struct clock_span *gather_spans(struct merge *merge)
{
    struct clock_span *spans = g_new(struct clock_span, merge->clocks.all->len);
    for (guint clock = 0; clock < merge->clocks.all->len; clock++)
        spans[clock] = (struct clock_span){INT64_MAX, INT64_MIN};
    CLEANUP(bytes_release) ByteVector own = {0};
    for (uint32_t index = merge->first_own_rank; index < merge->end_own_rank; index++) {
        const struct merged_rank *rank = &merge->ranks[index];
        if (!rank->clock)
            continue;
        struct clock_span span = {rank->work_begin_ns, MAX(rank->work_begin_ns, rank->work_end_ns)};
        widen(&spans[rank->clock->index], span);
        parcel_put_number(&own, rank->clock->index);
        PARCEL_PUT(&own, span);
    }
    mergers_gather(merge->mergers, &own, take_spans, spans);
    return spans;
}

/* Leaves in `fit` the verdict, the Unix time of the run's start, and the corrected clocks. */
static void fit_clocks(struct merge *merge, ByteVector *fit)
{
    g_autofree struct clock_span *spans = gather_spans(merge);
    clock_bounds_gather(&merge->bounds, merge->mergers);
    if (!merge->mergers->index) {
        struct clock_verdict verdict = clocks_fit(&merge->clocks, &merge->bounds, spans);
        int64_t start_unix_ns = merge->header.start_unix_ns + clocks_align(&merge->clocks);
        PARCEL_PUT(fit, verdict);
        PARCEL_PUT(fit, start_unix_ns);
        for (guint index = 0; index < merge->clocks.all->len; index++)
            PARCEL_PUT(fit, *(struct run_clock *)merge->clocks.all->pdata[index]);
    }
    clock_bounds_release(&merge->bounds);
    mergers_broadcast(merge->mergers, fit);
}

static void take_fit(struct merge *merge, const ByteVector *fit)
{
    struct parcel parcel = {fit->items, fit->items + fit->count};
    struct clock_verdict verdict = PARCEL_TAKE(&parcel, struct clock_verdict);
    merge->header.unlinked_clocks = verdict.unlinked_count;
    merge->header.clock_error_ns = verdict.error_ns;
    merge->header.start_unix_ns = PARCEL_TAKE(&parcel, int64_t);
    while (parcel.next < parcel.end) {
        struct run_clock fitted = PARCEL_TAKE(&parcel, struct run_clock);
        struct run_clock *clock = g_hash_table_lookup(merge->clocks.by_id, &fitted.id);
        if (clock) {
            fitted.index = clock->index;
            *clock = fitted;
        }
    }
    for (uint32_t rank = 0; rank < merge->rank_count; rank++)
        merge->ranks[rank].first_loss_ns = INT64_MAX;
}

bool correct_clocks(struct merge *merge, GError **error)
{
    struct corrections *corrections = merge->corrections;
    if (merge->clocks.all->len > 1 && !corrections->fit.count) {
        if (!rehearse(merge, FOR_CLOCKS, error))
            return false;
        fit_clocks(merge, &corrections->fit);
    }
    if (corrections->fit.count)
        take_fit(merge, &corrections->fit);

    /* A call that is moved may be one that sends. */
    for (int round = 0; corrections->has_pushes && round < MAX_PUSH_ROUNDS; round++) {
        if (!rehearse(merge, FOR_PUSHES, error))
            return false;
        corrections->has_pushes = merge_has_new_pushes(merge);
    }
    return true;
}
