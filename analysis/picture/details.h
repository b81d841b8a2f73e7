/* What one row was doing at one time, in words. */
#pragma once

#include "formats/timeline.h"

struct detail {
    const char *label;
    char *text; /* plain text, never markup */
};

struct details {
    uint32_t kind; /* also KIND_COMPUTING or KIND_UNRECORDED */
    int64_t begin_ns;
    int64_t end_ns;
    GArray *lines; /* struct detail: rank, times, call site, communicator, peers, requests */
};

/* Describes the stretch of `row` that holds `time_ns`. Release it with details_release(). */
struct details details_query(const struct timeline *timeline, uint32_t row, int64_t time_ns);
void details_release(struct details *details);
