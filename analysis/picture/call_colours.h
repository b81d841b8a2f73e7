/* The colour of each call, as 0xRRGGBB. It is the same in the viewer and in reports. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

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

/* `weight` runs from 0, which gives `under`, to 256, which gives `over`. */
uint32_t colour_between(uint32_t under, uint32_t over, uint32_t weight);
