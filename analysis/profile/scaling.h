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
    struct table costs; /* empty unless they were measured */
};

/* `text` may be NULL. */
MUST_USE bool scaling_type_parse(const char *text, enum scaling_type *type, GError **error);

MUST_USE bool scaled_run_measure(struct scaled_run *run, const struct timeline *timeline,
                                 const struct selection *selection, GError **error);
struct value scaled_run_useful_time(const struct scaled_run *run);
struct value scaled_run_ipc(const struct scaled_run *run);
struct value scaled_run_ghz(const struct scaled_run *run);

/* Each function's and each call's time, for the losses. The run then needs releasing. */
MUST_USE bool scaled_run_measure_costs(struct scaled_run *run, const struct timeline *timeline,
                                       const struct selection *selection, GError **error);
void scaled_run_release(struct scaled_run *run);

/* Sorts the runs, so that the reference is first, and finds the type if none is given. */
enum scaling_type scaling_settle(struct scaled_run *runs, size_t run_count, enum scaling_type type);

/* How many times the reference's work the run has to do. */
double scaling_growth(const struct scaled_run *run, const struct scaled_run *reference,
                      enum scaling_type type);

/* Both set the table's columns too, and sort the runs. */
void scaling_fill(struct table *table, struct scaled_run *runs, size_t run_count,
                  enum scaling_type type);
void scaling_fill_losses(struct table *table, struct scaled_run *runs, size_t run_count,
                         enum scaling_type type);
