/* A table as a window shows it: sorted, with some branches of a tree closed, a page at a time. */
#pragma once

#include "analysis/table/reshape.h"

enum {
    MOST_SORTED_ROWS = 200000,
};

/* Starts zeroed, but for its order. It keeps the first MOST_SORTED_ROWS rows in that order. */
struct sorted_table {
    const char *column; /* NULL for the table's own order */
    bool descends;
    struct table table;
    size_t whole_count;
};

/* Takes a table's next rows. It is a `take_batch`, whose data is the sorted table. */
void sorted_table_take(struct table *batch, void *data);

/* The numbers of the rows that show, as uint32_t. In a tree, siblings are sorted among themselves.
 * `closed` lists paths, each between two line ends, and may be NULL. Rows with less of a `share`
 * are left out. */
GArray *sorted_table_rows(const struct sorted_table *sorted, const char *closed,
                          double least_share);
