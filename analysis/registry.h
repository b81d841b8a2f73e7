/* Every table that can be asked of a timeline. A new one is a file and a line in registry.c. */
#pragma once

#include "analysis/selection.h"
#include "analysis/table/table.h"

struct analysis {
    const char *name;
    const char *help;
    const struct column *columns;
    size_t column_count;
    void (*fill)(struct table *table, const struct timeline *timeline,
                 const struct selection *selection);
};

/* clang-format off */
#define RANK_COLUMN {"rank", VALUE_ID, "the rank in MPI_COMM_WORLD"}
#define THREAD_COLUMN {"thread", VALUE_ID, "its row; 0 is the thread that started MPI"}
/* clang-format on */

/* Ends with NULL. The first is the default. */
extern const struct analysis *const analyses[];

/* Adds a user's, which must have a new name and last for good. No other thread may be asking. */
void analysis_add(const struct analysis *analysis);

/* NULL after the last. The first goes through `analyses`, and then through those of the second. */
const struct analysis *analysis_at(size_t index);
const struct analysis *analysis_added_at(size_t index);

/* Any letter case. NULL, with `error` naming the choices, if there is none of that name. */
const struct analysis *analysis_find(const char *name, GError **error);

/* `table` starts zeroed, and needs table_release() either way.  */
MUST_USE bool analysis_run(const struct analysis *analysis, const struct timeline *timeline,
                           const struct selection *selection, struct table *table, GError **error);
