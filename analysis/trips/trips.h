/* The experiments that add to a profile run: counting its hot loops' trips in a second run, and
 * measuring the machine's peaks. Their results go beside the profile's recording. */
#pragma once

#include "formats/error.h"
#include "formats/timeline.h"

/* Writes the file for TRACE_TRIPS. `loop_count` is of the hot loops in it, also those that cannot
 * be counted; with none, a counting run is of no use. */
MUST_USE bool trips_write_plan(const struct timeline *profile, const char *plan_path,
                               size_t *loop_count, GError **error);

/* Takes the counts from the one recording that ran with that plan, even if it crashed. */
MUST_USE bool trips_attach(const struct timeline *profile, const char *plan_path,
                           const char *counted_recording_folder, GError **error);

/* Takes about a second. Fails if the run was recorded on another kind of CPU. */
MUST_USE bool peaks_measure_for(const struct timeline *profile, GError **error);
