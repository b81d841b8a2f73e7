/* Once the file is full, each block is summed up instead of stored. The sums live in an area that
 * was reserved at the start, so they need no more disk, and they outlive a kill. */
#pragma once

#include "collector/stream.h"

MUST_USE bool tally_start(uint32_t rank_count);

/* Adds the stream's live block to the totals, and starts its next. False without memory. */
bool tally_block(struct stream *stream);
