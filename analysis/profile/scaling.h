/* The efficiencies of several runs of one program, set against the smallest. */
#pragma once

#include "analysis/profile/efficiency.h"

enum scaling_type {
    SCALING_AS_FOUND,
    SCALING_STRONG,
    SCALING_WEAK,
};

/* All that the table needs of a run, so that only one timeline is open at a time. */
struct scaled_run {
    const char *name; /* the asker's; may be NULL */
    struct efficiencies pop;
    struct useful_counts counts;
};

/* `text` may be NULL. */
MUST_USE bool scaling_type_parse(const char *text, enum scaling_type *type, GError **error);

MUST_USE bool scaled_run_measure(struct scaled_run *run, const struct timeline *timeline,
                                 const struct selection *selection, GError **error);
struct value scaled_run_useful_time(const struct scaled_run *run);
struct value scaled_run_ipc(const struct scaled_run *run);
struct value scaled_run_ghz(const struct scaled_run *run);

/* Sets the table's columns too, and sorts the runs. */
void scaling_fill(struct table *table, struct scaled_run *runs, size_t run_count,
                  enum scaling_type type);
