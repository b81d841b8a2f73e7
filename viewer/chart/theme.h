/* The colours of everything but calls, as 0xRRGGBB. */
#pragma once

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

/* `weight` runs from 0, which gives `under`, to 256, which gives `over`. */
static inline uint32_t colour_mix(uint32_t under, uint32_t over, uint32_t weight)
{
    uint32_t red_blue = (under & 0xff00ff) * (256 - weight) + (over & 0xff00ff) * weight;
    uint32_t green = (under & 0x00ff00) * (256 - weight) + (over & 0x00ff00) * weight;
    return ((red_blue & 0xff00ff00) | (green & 0x00ff0000)) >> 8;
}

struct channels {
    float red;
    float green;
    float blue;
};

struct channels colour_channels(uint32_t colour);

/* `part` runs from 0 to 1. */
uint32_t colour_of_ramp(const struct theme *theme, double part);

/* Black or white, whichever reads better on `background`. */
uint32_t colour_readable_on(uint32_t background);
void colour_use(cairo_t *cr, uint32_t colour, double alpha);
void colour_fill(cairo_t *cr, uint32_t colour, double x, double y, double width, double height);
void colour_round(cairo_t *cr, uint32_t colour, double x, double y, double width, double height,
                  double radius);
