/* This rank's trip counts. They lie in a shared mapping of their file, so a kill leaves them. */
#pragma once

#include "formats/recording_layout.h"
#include "formats/trips_layout.h"

/* NULL, with `errno` set, if the file cannot be made. */
struct trip_counts *trip_tallies_open(const struct trip_plan *plan,
                                      const struct recording_header *header);

/* The copies go on counting, into plain memory. */
void trip_tallies_close(void);

/* What a copy needs of the tracer: see FIXUP_TALLIES. The helper takes a mark and then a loop's
 * number from the stack. It gives the thread its tallies, adds a long or first entry, and changes
 * no register or flag. */
intptr_t trip_tallies_thread_offset(void);
void trip_helper(void);
