/* How a replay changes the time between calls: a function, a region or all computing is made
 * faster, or spread evenly. A region's time is exact. A function's is its share of the samples,
 * which for short stretches is taken over all that end at the same call site. */
#pragma once

#include "analysis/selection.h"
#include "analysis/waits/work_spans.h"
#include "formats/call_block.h"

struct work_change {
    const struct timeline *timeline;
    const struct selection *selection;
    const char *name; /* NULL for all computing */
    double speedup;
    bool balances;

    uint8_t *frame_uses;
    bool *is_chosen_row;
    bool has_workers; /* threads other than the first do some of it */
    /* Work is evened out within each phase. Phases end where all the chosen rows meet. */
    VECTOR(int64_t) phase_ends_ns;
    double *mean_by_phase_ns;
    bool keeps_first_phase; /* it ends with MPI_Init */
    int64_t total_ns;
};

/* Fills the members after the first five. Fails if no chosen row has any such time. Release it
 * either way. */
MUST_USE bool work_change_prepare(struct work_change *change, GError **error);
void work_change_release(struct work_change *change);

/* One row's part. A zeroed one is ready to start. */
struct row_change {
    const struct work_change *change;
    bool is_chosen;
    bool gets_mean;
    int64_t end_ns;
    double pending_ns;
    struct work_spans spans;
    struct int_map seen_by_site; /* the two numbers of struct work_seen */
    size_t phase;
    double *own_by_phase_ns;
    struct call_block block;
};

void row_change_start(struct row_change *own, const struct work_change *change, uint32_t row);
void row_change_release(struct row_change *own);

/* Takes in the gap before each call, in order. */
void row_change_add_call(struct row_change *own, const struct call *call);

/* The sum of the changes since it was last asked. */
static inline int64_t row_change_take(struct row_change *own)
{
    int64_t change_ns = (int64_t)own->pending_ns;
    own->pending_ns -= (double)change_ns;
    return change_ns;
}
