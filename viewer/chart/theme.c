#include "viewer/chart/theme.h"

#include <glib.h>

const struct theme theme_light = {
    .background = 0xffffff,
    .text = 0x24292f,
    .faint_text = 0x656d76,
    .grid = 0xe4e7eb,
    .computing = COMPUTING_COLOUR,
    .unrecorded = UNRECORDED_COLOUR,
    .message = 0x1b2430,
    .playhead = 0xe01b24,
    .accent = 0x1c71d8,
    .path = 0x000000,
    .good = 0x3584c6,
    .fair = 0xe5a50a,
    .poor = 0xc64600,
    .ramp = {0xf6e96b, 0x7ccb63, 0x27998c, 0x365c8d, 0x440a5e},
    .card = 0xfefefe,
    .notice_background = 0xfdf0c2,
    .notice_text = 0x5c4400,
};

const struct theme theme_dark = {
    .background = 0x1b1d21,
    .text = 0xe6e9ed,
    .faint_text = 0x9aa3ad,
    .grid = 0x30343b,
    .computing = 0x323e4c,
    .unrecorded = 0x282624,
    .message = 0xf2f5f9,
    .playhead = 0xff5c62,
    .accent = 0x78aeed,
    .path = 0xffffff,
    .good = 0x62a0ea,
    .fair = 0xf5c211,
    .poor = 0xff7b39,
    .ramp = {0x4b3a8c, 0x33709c, 0x27a08c, 0x7ccb63, 0xfde725},
    .card = 0x2a2d33,
    .notice_background = 0x4d3d0a,
    .notice_text = 0xffe69c,
};

struct channels colour_channels(uint32_t colour)
{
    return (struct channels){(colour >> 16 & 0xff) / 255.0f, (colour >> 8 & 0xff) / 255.0f,
                             (colour & 0xff) / 255.0f};
}

void colour_use(cairo_t *cr, uint32_t colour, double alpha)
{
    struct channels source = colour_channels(colour);
    cairo_set_source_rgba(cr, source.red, source.green, source.blue, alpha);
}

void colour_fill(cairo_t *cr, uint32_t colour, double x, double y, double width, double height)
{
    colour_use(cr, colour, 1);
    cairo_rectangle(cr, x, y, width, height);
    cairo_fill(cr);
}

void colour_round(cairo_t *cr, uint32_t colour, double x, double y, double width, double height,
                  double radius)
{
    radius = MIN(radius, MIN(width, height) / 2);
    cairo_new_path(cr);
    cairo_arc(cr, x + width - radius, y + height - radius, radius, 0, G_PI_2);
    cairo_arc(cr, x + radius, y + height - radius, radius, G_PI_2, G_PI);
    cairo_arc(cr, x + radius, y + radius, radius, G_PI, 3 * G_PI_2);
    cairo_arc(cr, x + width - radius, y + radius, radius, 3 * G_PI_2, 2 * G_PI);
    colour_use(cr, colour, 1);
    cairo_fill(cr);
}

uint32_t colour_of_ramp(const struct theme *theme, double part)
{
    const int last = G_N_ELEMENTS(theme->ramp) - 1;
    double place = part > 0 ? MIN(part, 1) * last : 0;
    int stop = MIN((int)place, last - 1);
    return colour_mix(theme->ramp[stop], theme->ramp[stop + 1], (uint32_t)((place - stop) * 256));
}
