/* Steps through the chosen ranks, with each one's totals over its threads and the chosen time. */
#pragma once

#include "analysis/selection.h"
#include "formats/totals.h"

/* Fill in the first three members, and leave the rest zero. */
struct rank_totals {
    const struct timeline *timeline;
    const struct selection *selection;
    unsigned parts; /* enum totals_part bits */
    uint32_t rank;
    struct totals totals;
    guint next_row;
};

/* False after the last rank, when it has released its memory. */
bool rank_totals_next(struct rank_totals *each);
