/* Rehearses the matching to correct the clocks, and then until no message goes backwards. */
#include "merger/clock_bends.h"
#include "merger/meetings.h"
#include "merger/merge.h"

enum {
    LEAST_PUSH_ROUNDS = 16,
    MOST_PUSH_ROUNDS = 1024,
    PUSH_READING_BYTES = 1 << 30,
};

/* Followed by each clock, and after each its bends, if they have any. */
struct fit_head {
    struct clock_verdict verdict;
    int64_t start_unix_ns;
    struct clock_stretches stretches;
    uint64_t bend_count; /* of each clock */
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
    struct clock_span *spans = g_new0(struct clock_span, merge->clocks.all->len);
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

static struct fit_head fit_straight(struct merge *merge, const struct clock_span *spans)
{
    GPtrArray *clocks = merge->clocks.all;
    g_autofree struct clock_line *lines = g_new0(struct clock_line, clocks->len);
    struct fit_head head = {clock_lines_fit(&merge->bounds, clocks->len, spans, false, lines)};
    double end_ns = 0;
    for (guint index = 0; index < clocks->len; index++) {
        struct clock_line line = lines[index];
        clock_correct(clocks->pdata[index], line.offset_ns, line.rate);
        end_ns = MAX(end_ns, (double)spans[index].end_ns * (1 + line.rate) + line.offset_ns);
    }
    int64_t start_ns = clocks_align(&merge->clocks);
    head.start_unix_ns = merge->header.start_unix_ns + start_ns;
    if (!head.verdict.is_steady)
        head.stretches = clock_bends_plan(
            &merge->bounds, (int64_t)CLAMP(end_ns - (double)start_ns, 0, (double)MAX_TIME_NS));
    return head;
}

/* For the first merger. A second fit bends the clocks that the first has left in stretches. */
static void write_fit(struct merge *merge, const struct clock_span *spans, ByteVector *fit)
{
    struct clocks *clocks = &merge->clocks;
    g_autofree int64_t *bends_ns = NULL;
    struct fit_head head;
    if (clocks->stretches.count) {
        head = PARCEL_TAKE(&(struct parcel){fit->items}, struct fit_head);
        head.bend_count = clocks->stretches.count + 1;
        bends_ns = g_new(int64_t, head.bend_count * clocks->all->len);
        struct clock_verdict bent = clock_bends_fit(clocks, &merge->bounds, bends_ns);
        head.verdict.error_ns = bent.error_ns;
        head.verdict.is_steady = bent.is_steady;
    } else {
        head = fit_straight(merge, spans);
    }
    fit->count = 0;
    PARCEL_PUT(fit, head);
    for (guint index = 0; index < clocks->all->len; index++) {
        PARCEL_PUT(fit, *(struct run_clock *)clocks->all->pdata[index]);
        if (bends_ns)
            bytes_append(fit, bends_ns + index * head.bend_count,
                         head.bend_count * sizeof *bends_ns);
    }
}

static void take_fit(struct merge *merge, const ByteVector *fit)
{
    struct parcel parcel = {fit->items, fit->items + fit->count};
    struct fit_head head = PARCEL_TAKE(&parcel, struct fit_head);
    merge->header.unlinked_clocks = head.verdict.unlinked_count;
    merge->header.clock_error_ns = head.verdict.is_steady ? head.verdict.error_ns : -1;
    merge->header.start_unix_ns = head.start_unix_ns;
    merge->clocks.stretches = head.stretches;
    for (; parcel.next < parcel.end; parcel.next += head.bend_count * sizeof(int64_t)) {
        struct run_clock fitted = PARCEL_TAKE(&parcel, struct run_clock);
        struct run_clock *clock = g_hash_table_lookup(merge->clocks.by_id, &fitted.id);
        if (clock) {
            fitted.index = clock->index;
            fitted.stretches = head.stretches;
            fitted.bends_ns = head.bend_count ? (const int64_t *)parcel.next : NULL;
            *clock = fitted;
        }
    }
    for (uint32_t rank = 0; rank < merge->rank_count; rank++)
        merge->ranks[rank].first_loss_ns = INT64_MAX;
}

static bool fit_clocks(struct merge *merge, GError **error)
{
    ByteVector *fit = &merge->corrections->fit;
    if (!rehearse(merge, FOR_CLOCKS, error))
        return false;
    g_autofree struct clock_span *spans = gather_spans(merge);
    clock_bounds_gather(&merge->bounds, merge->mergers);
    if (!merge->mergers->index)
        write_fit(merge, spans, fit);
    clock_bounds_release(&merge->bounds);
    mergers_broadcast(merge->mergers, fit);
    take_fit(merge, fit);
    return true;
}

/* A call that is moved may be one that sends, so each round follows one more message of a chain. */
static bool find_pushes(struct merge *merge, GError **error)
{
    uint64_t recorded_bytes = merge->recorded_bytes;
    mergers_sum(merge->mergers, &recorded_bytes, 1);
    uint64_t rounds =
        CLAMP(PUSH_READING_BYTES / (recorded_bytes + 1), LEAST_PUSH_ROUNDS, MOST_PUSH_ROUNDS);
    do {
        if (!rehearse(merge, FOR_PUSHES, error))
            return false;
    } while (merge_has_new_pushes(merge) && --rounds);
    return true;
}

bool correct_clocks(struct merge *merge, GError **error)
{
    const struct corrections *corrections = merge->corrections;
    if (corrections->fit.count)
        take_fit(merge, &corrections->fit);
    else if (merge->clocks.all->len > 1 &&
             !(fit_clocks(merge, error) &&
               (!merge->clocks.stretches.count || fit_clocks(merge, error))))
        return false;
    return !corrections->has_pushes || find_pushes(merge, error);
}
