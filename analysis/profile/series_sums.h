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

/* A compiler may copy a parallel region, as when it unrolls a loop around it. The first frame that
 * `frame_by_line` meets stands for all of its line. */
uint32_t team_first_copy(const struct timeline *timeline, struct int_map *frame_by_line,
                         uint32_t frame);

/* Like spans_sum(), by those frames. */
void teams_sum(const struct timeline *timeline, const struct selection *selection,
               const struct timeline_row *row, enum series_type type, struct int_map *frame_by_line,
               struct int_map *sums);
