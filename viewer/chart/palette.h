/* The colour of each call, and which calls are rare enough to be marked. */
#pragma once

#include "formats/timeline.h"
#include "viewer/chart/theme.h"

/* Indexed by anything that a cell can hold, so that painting needs no checks. */
struct palette {
    uint32_t call_colours[MAX_KINDS];
    uint64_t present_masks[MAX_KINDS];
    uint64_t rare_mask;
    uint16_t kind_of_bit[PRESENT_BITS];
    const struct timeline *timeline;
};

/* Release it with g_free(). */
struct palette *palette_new(const struct timeline *timeline);

/* The same in every trace and in both themes. */
uint32_t palette_call_colour(const char *name, enum call_class call_class);
uint32_t palette_colour(const struct palette *palette, const struct theme *theme, uint32_t kind);
const char *palette_name(const struct palette *palette, uint32_t kind);

/* The rarest of the kinds whose present bits are given. There must be one. */
uint32_t palette_rarest(const struct palette *palette, uint64_t present);
