/* Times cannot tell a loop that only polls from one that also counts, computes a little or watches
 * a clock, and so will end by itself. Its machine code can. */
#pragma once

#include "formats/timeline.h"

/* Whether the site lies in a loop that only a poll's success can end. False if its code cannot be
 * read. */
bool site_only_spins(const struct timeline *timeline, uint32_t site);
