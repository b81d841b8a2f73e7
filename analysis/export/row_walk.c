#include "analysis/export/row_walk.h"

struct walk {
    const struct export_job *job;
    const struct row_visitor *visitor;
    void *data;
    struct inbox inbox;
    struct mark_queue marks;
    struct timeline_row row;
    struct call_block block;
    struct totals summed;
    struct int_map sums;       /* by counter */
    VECTOR(struct mark) spans; /* that are open, from the outermost */
    size_t call_depth;         /* how many of them lie around the present call */
    int64_t call_end_ns;       /* INT64_MAX outside calls */
    int64_t last_ns;
};

static void leave_spans(struct walk *walk, int64_t until_ns)
{
    while (walk->spans.count > walk->call_depth &&
           walk->spans.items[walk->spans.count - 1].end_ns <= until_ns) {
        const struct mark *span = &walk->spans.items[--walk->spans.count];
        walk->last_ns = MAX(walk->last_ns, span->end_ns);
        walk->visitor->leave_span(walk->data, span);
    }
}

static void enter_span(struct walk *walk, struct mark span)
{
    leave_spans(walk, span.time_ns);
    int64_t limit_ns = walk->spans.count > walk->call_depth
                           ? walk->spans.items[walk->spans.count - 1].end_ns
                           : walk->call_end_ns;
    if (span.end_ns > limit_ns) {
        struct mark rest = span;
        rest.time_ns = span.end_ns = limit_ns;
        mark_queue_push(&walk->marks, rest);
    }
    *VECTOR_ADD(walk->spans) = span;
    walk->visitor->enter_span(walk->data, &span);
}

static void take_instant(struct walk *walk, struct mark instant)
{
    leave_spans(walk, instant.time_ns - 1);
    if (mark_is_count(&instant)) {
        struct int_map_entry *sum = int_map_get(&walk->sums, instant.index);
        sum->first = (int64_t)((uint64_t)sum->first + (uint64_t)instant.event.amount);
        instant.event.amount = sum->first;
    }
    walk->last_ns = MAX(walk->last_ns, instant.time_ns);
    walk->visitor->take_instant(walk->data, &instant);
}

/* Of the spans that begin just then, it takes those that last until `least_end_ns`. */
static void advance(struct walk *walk, int64_t time_ns, int64_t least_end_ns)
{
    for (const struct mark *next; (next = mark_queue_peek(&walk->marks));) {
        bool is_span = mark_is_span(next);
        if (next->time_ns > time_ns ||
            (next->time_ns == time_ns && is_span && next->end_ns < least_end_ns))
            break;
        (is_span ? enter_span : take_instant)(walk, mark_queue_pop(&walk->marks));
    }
    leave_spans(walk, time_ns);
}

static void take_call(struct walk *walk, struct walked_call *call)
{
    bool may_post = false;
    for (size_t at = 0; at < call->transfers.count; at++)
        may_post |= call->transfers.items[at].role == ROLE_RECEIVE ||
                    call->transfers.items[at].role == ROLE_FOUND;
    inbox_take_call(&walk->inbox, call->number, call->begin_ns, call->end_ns, may_post);
    advance(walk, call->begin_ns, call->end_ns);
    /* A call is never split, so the spans around it wait for its end. */
    for (size_t at = walk->spans.count; at && walk->spans.items[at - 1].end_ns < call->end_ns; at--)
        walk->spans.items[at - 1].end_ns = call->end_ns;
    walk->call_depth = walk->spans.count;
    walk->last_ns = walk->call_end_ns = call->end_ns;
    walk->visitor->enter_call(walk->data, call);
    advance(walk, call->end_ns, INT64_MAX);
    walk->visitor->leave_call(walk->data, call);
    walk->call_depth = 0;
    walk->call_end_ns = INT64_MAX;
}

/* Moves a slice of one of a block's lists on to the items of the next call. */
#define NEXT_SLICE(slice, list, index)                                                             \
    do {                                                                                           \
        size_t first_ =                                                                            \
            (slice).items ? (size_t)((slice).items - (list).items) + (slice).count : 0;            \
        size_t end_ = first_;                                                                      \
        while (end_ < (list).count && (size_t)(list).items[end_].call == (index))                  \
            end_++;                                                                                \
        (slice).items = (list).count ? (list).items + first_ : NULL;                               \
        (slice).count = end_ - first_;                                                             \
    } while (0)

static void take_block(struct walk *walk, const struct call_block_entry *entry)
{
    const struct selection *selection = walk->job->selection;
    const struct call_block *block = &walk->block;
    call_block_read(&walk->block, walk->job->timeline, entry, PART_CALLS | PART_ALL_DETAILS);
    struct walked_call whole = {.posted = &walk->inbox.posted, .received = &walk->inbox.received};
    SLICE(struct fold) folds = {0};
    for (size_t index = 0; index < block->calls.count; index++) {
        const struct call *stored = &block->calls.items[index];
        NEXT_SLICE(folds, block->folds, index);
        NEXT_SLICE(whole.transfers, block->transfers, index);
        NEXT_SLICE(whole.completions, block->completions, index);
        NEXT_SLICE(whole.collectives, block->collectives, index);
        if (stored->end_ns <= selection->from_ns || stored->begin_ns >= selection->to_ns)
            continue;
        struct walked_call call = whole;
        call.site = walk->job->timeline->sites[stored->site];
        call.number = (int64_t)(entry->first_call + index);
        call.begin_ns = MAX(stored->begin_ns, selection->from_ns);
        call.end_ns = MIN(stored->end_ns, selection->to_ns);
        call.is_folded = folds.count;
        call.count = folds.count ? folds.items->count : 1;
        if (call.begin_ns != stored->begin_ns)
            call.count = 0, call.transfers.count = call.collectives.count = 0;
        if (call.end_ns != stored->end_ns)
            call.completions.count = 0;
        if (UNLIKELY(stored->begin_ns == walk->row.summed.begin_ns) &&
            totals_of_summed(&walk->summed, walk->job->timeline, &walk->row, call.begin_ns,
                             call.end_ns))
            call.summed = &walk->summed;
        take_call(walk, &call);
    }
}

static bool take_row(struct walk *walk, uint32_t index)
{
    const struct timeline *timeline = walk->job->timeline;
    const struct selection *selection = walk->job->selection;
    struct timeline_row row = timeline_row(timeline, index), cut = row;
    walk->row = row;
    mark_queue_start(&walk->marks, &row);
    const struct mark *first = mark_queue_peek(&walk->marks);
    cut.begin_ns = MIN(row.begin_ns, first ? first->time_ns : INT64_MAX);
    cut.begin_ns = CLAMP(cut.begin_ns, selection->from_ns, selection->to_ns);
    walk->last_ns = cut.end_ns = CLAMP(row.end_ns, cut.begin_ns, selection->to_ns);
    int_map_clear(&walk->sums);
    inbox_start(&walk->inbox, index);
    if (!walk->visitor->begin_row(walk->data, &cut, &walk->inbox.posted))
        return false;
    for (uint64_t block = row_find_block(timeline, &row, selection->from_ns);
         block < row.blocks.count; block++) {
        struct call_block_entry entry = row_block_entry(timeline, &row, block);
        if (entry.begin_ns >= selection->to_ns)
            break;
        take_block(walk, &entry);
    }
    advance(walk, INT64_MAX, 0);
    progress_advance(walk->job->progress, 1);
    return walk->visitor->end_row(walk->data, MAX(walk->last_ns, cut.end_ns));
}

bool rows_walk(const struct export_job *job, const struct row_visitor *visitor, void *data)
{
    const struct selection *selection = job->selection;
    struct walk walk = {job, visitor, data,
                        .marks = {job->timeline, selection->from_ns, selection->to_ns},
                        .call_end_ns = INT64_MAX};
    inbox_init(&walk.inbox, job->timeline, selection);
    progress_begin(job->progress, "writing", selection->rows->len);
    bool is_well = true;
    for (guint index = 0; is_well && index < selection->rows->len; index++)
        is_well = take_row(&walk, g_array_index(selection->rows, uint32_t, index));
    inbox_release(&walk.inbox);
    mark_queue_release(&walk.marks);
    call_block_release(&walk.block);
    totals_release(&walk.summed);
    int_map_release(&walk.sums);
    g_free(walk.spans.items);
    return is_well;
}
