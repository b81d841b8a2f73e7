/* Works out the cells of one of a view's tables, on all cores. */
#pragma once

#include "analysis/views/row_sums.h"

enum {
    MAX_FILLED_CELLS = 30000000,
};

struct filled_cell {
    uint32_t plane;
    uint32_t column;
    double value;
};

struct histogram_row {
    struct filled_cell *cells; /* those that are not empty, by plane and then column */
    size_t count;
};

/* Starts zeroed, but for its plan's table and range, and its objects. */
struct histogram {
    struct table_plan plan;
    ObjectVector objects;
    struct histogram_row *rows; /* for each object */
    double outside_share;       /* of the time: see struct row_sums */
};

/* The first sets the bins, which takes a pass over each window that they are fitted to. */
MUST_USE bool histogram_set_bins(struct histogram *histogram, struct windows *windows,
                                 enum bin_use columns_use, GError **error);
MUST_USE bool histogram_fill(struct histogram *histogram, struct windows *windows, GError **error);
void histogram_release(struct histogram *histogram);
