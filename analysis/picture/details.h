/* What one row was doing at one time, in words. */
#pragma once

#include "analysis/table/table.h"
#include "analysis/waits/wait_log.h"

/* A line may lead to another row and time, or to a place in the source. */
enum detail_column {
    DETAIL_LABEL,
    DETAIL_TEXT,
    DETAIL_ROW,
    DETAIL_TIME,
    DETAIL_FILE,
    DETAIL_LINE,
    DETAIL_COLUMNS,
};

struct details {
    uint32_t kind; /* also KIND_COMPUTING or KIND_UNRECORDED */
    int64_t begin_ns;
    int64_t end_ns;
    struct table lines; /* rank, times, communicator, peers, requests, and last the call stack */
};

/* Describes the stretch of `row` that holds `time_ns`. Release it with details_release(). */
struct details details_query(const struct timeline *timeline, uint32_t row, int64_t time_ns);

/* Only what the row waited for in that stretch, if anything. */
struct details details_of_wait(const struct timeline *timeline, const struct wait_log *log,
                               uint32_t row, int64_t begin_ns, int64_t end_ns);
void details_release(struct details *details);
