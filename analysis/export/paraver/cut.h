/* The part of a trace that is exported. Its times count from the selection's start, and its
 * applications and tasks are numbered anew. Nodes and CPUs keep their numbers. */
#pragma once

#include "analysis/export/export.h"
#include "analysis/paraver/log_store.h"

struct cut_task {
    uint32_t application; /* all three from 1, or 0 if it is left out */
    uint32_t task;
    uint32_t task_overall;
};

struct cut {
    struct paraver_trace *trace;
    struct progress *progress;
    struct cut_task *tasks;      /* by rank */
    VECTOR(uint32_t) ranks;      /* those that are kept */
    uint32_t *application_sizes; /* by the trace's application, counted in kept tasks */
    uint32_t application_count;
};

struct cut cut_new(const struct export_job *job);
void cut_release(struct cut *cut);

/* Sorts all its records into one lane. */
MUST_USE struct log_store *cut_sort(const struct cut *cut, GError **error);

/* The text of the .prv's header with its communicators, of the .pcf and of the .row. */
GString *cut_header(const struct cut *cut);
GString *cut_pcf(const struct cut *cut);
GString *cut_row(const struct cut *cut);

/* Writes the .prv. */
MUST_USE bool cut_write_records(const struct cut *cut, const char *path, GError **error);
