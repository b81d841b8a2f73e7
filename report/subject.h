/* A run that a report is about. Each of its tables is made once, and outlives the timeline. */
#pragma once

#include "analysis/selection.h"
#include "analysis/table/table.h"

/* A table's first rows, in some order. */
struct excerpt {
    struct table table; /* with its `failure`, if it could not be made */
    size_t whole_count;
};

struct subject {
    const char *name; /* as the user gave it */
    const struct timeline *timeline;
    const struct selection *selection;
    GHashTable *excerpts;
    struct saved_tables *saved; /* may be NULL */
};

/* Keeps only its name. Then the timeline must stay open while new tables are asked for. */
void subject_open(struct subject *subject, const struct timeline *timeline,
                  const struct selection *selection);

/* After the last of them. False if the timeline was damaged. */
MUST_USE bool subject_finish(struct subject *subject, GError **error);

/* `name` is in the registry. `order` is a column by which the rows fall, or NULL. */
const struct excerpt *subject_excerpt(struct subject *subject, const char *name, const char *order,
                                      size_t most_rows);

/* With as many rows as an excerpt can have. */
const struct table *subject_table(struct subject *subject, const char *name);

/* Of a table of metrics and values. Unknown if it has no such row. */
struct value subject_metric(struct subject *subject, const char *name, const char *metric);

void subject_release(struct subject *subject);
