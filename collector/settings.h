/* The TRACE_* environment variables. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define COUNTERS_SETTING "TRACE_COUNTERS"

struct settings {
    const char *folder;
    uint64_t max_file_bytes;
    uint64_t sample_interval_ns; /* 0 for no samples */
    const char *counters;        /* NULL for the usual ones */
    const char *trip_plan;       /* or NULL */
    const char *disturbance;     /* why the run's times are not to be trusted, or NULL */
    uint32_t caller_count;
    bool counts_calls;
    bool may_warn; /* this rank speaks for the job */
};

extern struct settings settings __attribute__((visibility("hidden")));

/* Warns of each TRACE_* variable that is not a setting, or has a value that it cannot have. */
void settings_load(bool may_warn);

/* The name of each setting in turn, and then NULL. */
const char *settings_name(unsigned index);
const char *settings_meaning(unsigned index);
const char *settings_choices(unsigned index); /* NULL for any text */

/* False if that setting cannot have that value. */
bool settings_take(unsigned index, const char *text);
