/* Which of PAPI's events are counted. */
#pragma once

#include "formats/recording_layout.h"

struct counter_choice {
    int clock; /* the event that drives the samples, or 0 */
    uint32_t count;
    int codes[MAX_COUNTERS];
    int components[MAX_COUNTERS];
};

/* Takes those of TRACE_COUNTERS, or else the usual ones, that can really be counted together, and
 * defines them. `choice` starts zeroed. `failure` is NULL, or why PAPI is not loaded. */
void counters_choose(struct counter_choice *choice, const char *failure);
