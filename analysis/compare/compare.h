/* Lines up one table of two runs, and says what got worse. */
#pragma once

#include "analysis/table/table.h"

struct comparison {
    const struct table *before;
    const struct table *after;
    int64_t elapsed_ns; /* of the first run; it says which times are too small to matter */
    double threshold;   /* as a share of the first run's value; negative for no verdicts */
};

/* Reads `5%` or `0.05`. Without a text, the threshold is negative. */
MUST_USE bool threshold_parse(const char *text, double *threshold, GError **error);

/* `result` starts zeroed, and borrows the texts of both tables. It gets a row for each value.
 * `regressions` gets a sentence for each, which the caller frees. */
void comparison_fill(const struct comparison *comparison, struct table *result,
                     GPtrArray *regressions);
