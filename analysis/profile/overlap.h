/* What a counter counted during the events of another series of its row, such as regions. */
#pragma once

#include "formats/series.h"

/* Adds, by the subject of `spans`, the time that the readings cover and what they counted then. A
 * reading is spread evenly over its length. Spans without an amount are left out, and the chosen
 * time is that of `readings`. */
void overlap_sum(struct series_range readings, struct record_list spans, struct int_map *sums);
