/* A row's counters, whichever way they were read. */
#pragma once

#include "analysis/profile/cpu_use.h"
#include "analysis/selection.h"
#include "formats/series.h"

enum counter_meaning {
    COUNTS_OTHER,
    COUNTS_INSTRUCTIONS,
    COUNTS_CYCLES,
};

/* Starts zeroed but for `timeline` and `row`. */
struct row_counter {
    const struct timeline *timeline;
    const struct timeline_row *row;
    uint32_t name;
    struct record_list sampled;  /* by frame; this or the next may be empty */
    struct record_list at_calls; /* by kind */
    uint64_t next_series;
};

bool row_counter_next(struct row_counter *counter);

/* By the names of PAPI and perf. */
enum counter_meaning counter_meaning_of(const char *name);

/* What it counted in the row's useful time, in the range of `selection`. */
int64_t row_counter_useful(const struct row_counter *counter, const struct selection *selection,
                           struct cpu_uses *uses);
