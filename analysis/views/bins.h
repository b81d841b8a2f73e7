/* The bins of a table's columns or planes. */
#pragma once

#include "analysis/views/window.h"

#define NO_BIN UINT32_MAX

struct bins {
    double minimum;
    double maximum;
    double delta;
    uint32_t count;
};

/* Of the values that a window takes. */
struct value_range {
    double least;    /* apart from 0, unless there is no other */
    double greatest; /* at least 0 */
    bool has_zero;
    bool has_fractions;
};

enum bin_use {
    BINS_FOR_COLUMNS,
    BINS_FOR_PLANES,
    BINS_FOR_OVERVIEW, /* of a window without a table */
};

/* Both return false past MAX_BINS. */
MUST_USE bool bins_divide(struct bins *bins, const struct view_axis *axis);
MUST_USE bool bins_fit(struct bins *bins, const struct view_axis *axis, struct value_range range,
                       enum bin_use use);

HOT_INLINE uint32_t bin_of(const struct bins *bins, double value)
{
    if (!(value >= bins->minimum && value <= bins->maximum))
        return NO_BIN;
    double place = (value - bins->minimum) / bins->delta;
    return place < bins->count ? (uint32_t)place : bins->count - 1;
}

/* A range, a number, or the trace's label for that number. The caller frees it. */
char *bins_label(const struct bins *bins, uint32_t bin, const struct windows *windows,
                 const struct view_window *window);
