/* A profile's times beside the counts that belong to it, over the chosen ranks. */
#pragma once

#include "analysis/trips/counts_file.h"

struct counted_run {
    struct loop_profile profile;
    LoopCountsVector loops; /* each has one `by_rank`: the sum of the chosen ones */
    bool is_comparable;     /* the samples cover all that was counted */
};

/* A run without counts has no loops. `run` starts zeroed, and needs counted_run_release(). */
MUST_USE bool counted_run_open(struct counted_run *run, const struct timeline *timeline,
                               const struct selection *selection, GError **error);
void counted_run_release(struct counted_run *run);
