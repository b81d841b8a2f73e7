/* A histogram as a struct table, in Paraver's layout: a row for each object, a column for each bin,
 * and a block for each plane, which ends with its summary. */
#pragma once

#include "analysis/table/table.h"
#include "analysis/views/histogram.h"

enum {
    MAX_SHOWN_COLUMNS = 100000,
    MAX_SHOWN_CELLS = 200000000,
};

/* Starts zeroed. */
struct layout {
    const struct histogram *histogram;
    const struct windows *windows;
    ObjectVector planes; /* that have any cell */
    ObjectVector bins;   /* that are shown */
    struct column *columns;
    size_t heading_count; /* of the columns before the bins */
    GStringChunk *texts;
};

/* Refuses what the bins alone show to be too large, before any cell is worked out. */
MUST_USE bool layout_check_bins(const struct histogram *histogram, const struct view *view,
                                GError **error);
MUST_USE bool layout_init(struct layout *layout, const struct histogram *histogram,
                          const struct windows *windows, GError **error);

/* The layout must outlive the table. */
void layout_fill(const struct layout *layout, struct table *table);
void layout_release(struct layout *layout);
