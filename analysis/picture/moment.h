/* The run at one instant: what rows are doing, which messages are on their way, and on which cores.
 */
#pragma once

#include "analysis/picture/strokes.h"

/* Starts zeroed but for the timeline of `contexts`, and is kept from one instant to the next. */
struct moments {
    struct contexts contexts;
    struct call_block block;
    GHashTable *seats_by_host;
};

struct activity {
    const char *name; /* of a call, or of the sampled function */
    int64_t family;
    struct timeline_place place; /* in the program's own code */
    uint32_t sampled_frame;      /* 0 in a call */
};

struct activity activity_at(struct moments *moments, uint32_t row, int64_t time_ns);

/* Each fills a zeroed table. */

/* label, row, activity, family, site */
void moment_list_rows(struct table *table, struct moments *moments, struct row_list rows,
                      int64_t time_ns);

/* sender, receiver, bytes, share (of its flight), row, time (of its receipt). It looks at the first
 * rows only, and returns how many. */
uint32_t moment_list_messages(struct table *table, const struct timeline *timeline,
                              struct row_list rows, int64_t time_ns);

/* host, package, core, cpu, bound, and then the columns of a row, for the hosts of the first rows.
 * A CPU comes once for each of its threads, or once without any. */
void moment_list_cores(struct table *table, struct moments *moments, struct row_list rows,
                       int64_t time_ns);
