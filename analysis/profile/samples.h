/* The sampled time of the chosen rows, by call stack. */
#pragma once

#include "analysis/selection.h"
#include "analysis/table/table.h"

enum measure {
    ON_CPU,
    OFF_CPU,
    MEASURES,
};

/* Visits each frame once for each measure that it has. */
void samples_visit(const struct timeline *timeline, const struct selection *selection,
                   void (*visit)(uint32_t frame, enum measure measure, int64_t time_ns, void *data),
                   void *data);

/* Whether the row was sampled for all of the chosen time. */
bool row_has_samples(const struct timeline *timeline, const struct selection *selection,
                     const struct timeline_row *row);

/* Those of a function, a line or a node of a tree. */
struct sampled_times {
    int64_t self_ns[MEASURES];
    int64_t total_ns[MEASURES];
    uint64_t last_stack; /* so that recursion counts once */
};

/* `stack` numbers the visits from 1. */
static inline void sampled_times_add(struct sampled_times *times, uint64_t stack, bool is_innermost,
                                     enum measure measure, int64_t time_ns)
{
    times->self_ns[measure] += is_innermost ? time_ns : 0;
    times->total_ns[measure] += times->last_stack != stack ? time_ns : 0;
    times->last_stack = stack;
}

/* The most time of its own first. */
int sampled_times_compare(const struct sampled_times *one, const struct sampled_times *other);

/* clang-format off */
#define SAMPLED_TIME_COLUMNS(what)                                                                 \
    {"self_s", VALUE_TIME, "CPU time in " what " itself, with its system calls"},                  \
    {"total_s", VALUE_TIME, "CPU time with all that it calls"},                                    \
    {"self_off_cpu_s", VALUE_TIME, "time that it spent asleep or waiting for input or output"},    \
    {"total_off_cpu_s", VALUE_TIME, "the same with all that it calls"}
/* clang-format on */

void table_add_sampled_times(struct table *table, const struct sampled_times *times);
