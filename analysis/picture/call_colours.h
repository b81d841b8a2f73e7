/* The colour of each call, as 0xRRGGBB. It is the same in the viewer and in reports. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* On a light background. */
enum {
    COMPUTING_COLOUR = 0xd5e0ea,
    UNRECORDED_COLOUR = 0xf5f1ea,
};

struct named_colour {
    const char *name;
    uint32_t colour;
};

/* Ends with a NULL name. */
extern const struct named_colour common_calls[];

uint32_t call_colour(const char *name, uint64_t call_class);

/* False if that is no class with a colour. */
bool class_colour(uint64_t call_class, uint32_t *colour);

/* For names that are no calls. They repeat. */
uint32_t colour_in_turn(size_t turn);

/* Black or white, whichever reads better on `background`. */
uint32_t colour_readable_on(uint32_t background);

/* `weight` runs from 0, which gives `under`, to 256, which gives `over`. */
static inline uint32_t colour_mix(uint32_t under, uint32_t over, uint32_t weight)
{
    uint32_t red_blue = (under & 0xff00ff) * (256 - weight) + (over & 0xff00ff) * weight;
    uint32_t green = (under & 0x00ff00) * (256 - weight) + (over & 0x00ff00) * weight;
    return ((red_blue & 0xff00ff00) | (green & 0x00ff0000)) >> 8;
}
