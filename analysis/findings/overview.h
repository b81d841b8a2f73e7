/* One screen for people: the summary, without what has nothing to say, and the top findings. */
#pragma once

#include "analysis/selection.h"
#include "analysis/table/table.h"

#include <stdio.h>

/* Writes nothing on failure. */
MUST_USE bool overview_write(const struct timeline *timeline, const struct selection *selection,
                             FILE *out, GError **error);

/* One row of the table `findings`. Returns its lines. */
size_t overview_write_finding(const struct table *findings, size_t row, FILE *out);
