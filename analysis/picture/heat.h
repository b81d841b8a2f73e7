/* A table of numbers, folded to what a heat map has room for. */
#pragma once

#include "analysis/selection.h"
#include "analysis/views/layout.h"

/* The columns of each axis. A range holds its low end, and not its high one. */
enum axis_column {
    AXIS_LABEL,
    AXIS_LOW,
    AXIS_HIGH,
};

struct heat {
    struct table rows;
    struct table columns;
    struct table planes; /* empty with two dimensions */
    float *cells;        /* row by row; 0 is empty */
};

/* Senders by receivers. Folded cells are sums. */
void heat_of_messages(struct heat *heat, const struct timeline *timeline,
                      const struct selection *selection, bool counts_bytes, uint32_t room);

/* The plane of that label, or else the heaviest. Folded rows show the value farthest from 0, so
 * that an outlier stays. Returns the plane's row in `planes`. */
size_t heat_of_layout(struct heat *heat, const struct layout *layout, const char *plane,
                      uint32_t room);

/* For threads by the logarithm of nanoseconds: names them as ranks and times. */
void heat_label_decades(struct heat *heat, const struct timeline *timeline);
void heat_release(struct heat *heat);
