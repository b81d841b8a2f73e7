/* Folds the rows in view into as many bands as the picture has room for. */
#pragma once

#include "viewer/chart/viewport.h"

/* One lane of the timeline. All of its rows are chosen ones, at consecutive places. */
struct band {
    uint32_t level;
    uint32_t lane;
    uint32_t first_row;
    uint32_t row_count;
    uint32_t first_place;
};

/* The finest bands (struct band, top to bottom, at least one) that cover `places` and number at
 * most `room`. Scattered rows share no lane, and so can need more. */
GArray *bands_choose(uint32_t timeline_rows, const GArray *chosen_rows, const struct range *places,
                     uint32_t room);

static inline const struct band *bands_at(const GArray *bands, uint32_t index)
{
    return &g_array_index(bands, struct band, index);
}

/* How many bands, from `first` on, have no unchosen row between them. */
uint32_t bands_unbroken(const GArray *bands, uint32_t first);

/* The number of rows in `count` unbroken bands. */
uint32_t bands_row_count(const GArray *bands, uint32_t first, uint32_t count);

/* A depth counts bands from the top of the first one: 2.5 is the middle of the third.
 * This is the depth of the middle of a place, which may lie above or below all bands. */
double bands_depth_of_place(const GArray *bands, uint32_t place);
uint32_t bands_row_at_depth(const GArray *bands, double depth);
