/* Each single wait of a run, and each piece of its critical path, by row and time. The log is made
 * when a picture first needs it, and is then kept beside the timeline. */
#pragma once

#include "analysis/waits/sweep.h"

struct logged_wait {
    int64_t row;
    int64_t begin_ns;
    int64_t length_ns;
    int64_t kind;
    int64_t cause_row; /* -1 if it is not known */
};

struct wait_range {
    uint32_t first_row;
    uint32_t row_count;
    int64_t from_ns;
    int64_t to_ns;
};

typedef void (*wait_visitor)(const struct logged_wait *wait, void *data);

/* Any thread may read the result. Damage to it counts as the timeline's. The first only takes one
 * that is there, and else returns NULL. */
struct wait_log *wait_log_find(const struct timeline *timeline);
MUST_USE struct wait_log *wait_log_open(const struct timeline *timeline,
                                        const struct merge_observer *observer, GError **error);
void wait_log_close(struct wait_log *log);

/* The waits that overlap the range, in no order. */
void wait_log_visit(const struct wait_log *log, struct wait_range range, wait_visitor visit,
                    void *data);

/* The path's pieces that overlap the time, from the last. Of far more than `limit`, it gives only
 * long ones that are spread over the time, and returns false. */
bool wait_log_visit_path(const struct wait_log *log, int64_t from_ns, int64_t to_ns, size_t limit,
                         wait_visitor visit, void *data);

/* For the sweep. */
void wait_log_add(struct wait_log *log, const struct wait *wait);
void wait_log_add_piece(struct wait_log *log, uint32_t row, int64_t begin_ns, int64_t end_ns);

/* Such as `Late sender`. */
const char *wait_kind_title(int64_t kind);
