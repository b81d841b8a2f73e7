/* Counts the trips of the loops that TRACE_TRIPS plans. Without that setting, both do nothing. */
#pragma once

#include "formats/recording_layout.h"

/* After the rank's file has been made, and before the tracer has threads of its own. */
void trips_start(const struct recording_header *header);
void trips_finish(void);
