/* Sums of a series over the chosen rows and time. */
#pragma once

#include "analysis/selection.h"
#include "formats/series.h"
#include "formats/totals.h"

struct series_range series_of_row(const struct timeline *timeline,
                                  const struct selection *selection, const struct timeline_row *row,
                                  enum series_type type, uint32_t index);

/* Of all subjects together. */
int64_t series_total(struct series_range range);

/* Lists the sums, the largest first, and empties them. */
void sums_take_sorted(struct int_map *sums, TotalVector *sorted);

/* Adds the row's regions or teams: how many begin, and their time outside pauses. */
void spans_sum(const struct timeline *timeline, const struct selection *selection,
               const struct timeline_row *row, enum series_type type, struct int_map *sums);

/* Like spans_sum(), by the first frame of each line, since a compiler may copy a region. */
void teams_sum(const struct timeline *timeline, const struct selection *selection,
               const struct timeline_row *row, enum series_type type, struct int_map *frame_by_line,
               struct int_map *sums);
