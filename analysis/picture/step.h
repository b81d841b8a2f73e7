/* Where the tape stops when it steps. */
#pragma once

#include "formats/timeline.h"

/* The nearest start or end of a call in the given rows after `time_ns`, or before it if
 * `backward`. With none, the run's end or 0. */
int64_t step_query(const struct timeline *timeline, uint32_t first_row, uint32_t row_count,
                   int64_t time_ns, bool backward);

/* The same for the sending or the receipt of a message to those rows. */
int64_t step_to_message(const struct timeline *timeline, uint32_t first_row, uint32_t row_count,
                        int64_t time_ns, bool backward);
