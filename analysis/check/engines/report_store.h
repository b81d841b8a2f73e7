/* Holds the reports of one log while it is read. */
#pragma once

#include "analysis/check/engines/report.h"

/* Starts zeroed. */
struct report_store {
    VECTOR(struct engine_report) reports;
    struct report_frame *stack; /* the last part's, or NULL */
    GPtrArray *stacks;
    GStringChunk *texts;
};

const char *report_store_keep(struct report_store *store, const char *text);
void report_store_begin(struct report_store *store, const char *kind);

/* Both add to the last report, and drop what it has no room for. */
void report_store_add_part(struct report_store *store, const char *heading);
void report_store_add_frame(struct report_store *store, struct report_frame frame);
void report_store_release(struct report_store *store);
