/* The colours of everything but calls, as 0xRRGGBB. */
#pragma once

#include "analysis/picture/call_colours.h"

#include <cairo.h>
#include <stdint.h>

struct theme {
    uint32_t background;
    uint32_t text;
    uint32_t faint_text;
    uint32_t grid;
    uint32_t computing;
    uint32_t unrecorded;
    uint32_t message;
    uint32_t playhead;
    uint32_t accent;
    uint32_t path;
    uint32_t good;
    uint32_t fair;
    uint32_t poor;
    uint32_t ramp[5]; /* from little to much, in steps of lightness */
    uint32_t card;
    uint32_t notice_background;
    uint32_t notice_text;
};

extern const struct theme theme_light;
extern const struct theme theme_dark;

struct channels {
    float red;
    float green;
    float blue;
};

struct channels colour_channels(uint32_t colour);

/* `part` runs from 0 to 1. */
uint32_t colour_of_ramp(const struct theme *theme, double part);

void colour_use(cairo_t *cr, uint32_t colour, double alpha);
void colour_fill(cairo_t *cr, uint32_t colour, double x, double y, double width, double height);
void colour_round(cairo_t *cr, uint32_t colour, double x, double y, double width, double height,
                  double radius);
