#include "viewer/chart/theme.h"

const struct theme theme_light = {
    .background = 0xffffff,
    .text = 0x24292f,
    .faint_text = 0x656d76,
    .grid = 0xe4e7eb,
    .computing = 0xd5e0ea,
    .unrecorded = 0xf5f1ea,
    .message = 0x1b2430,
    .playhead = 0xe01b24,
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
    .card = 0x2a2d33,
    .notice_background = 0x4d3d0a,
    .notice_text = 0xffe69c,
};

struct channels colour_channels(uint32_t colour)
{
    return (struct channels){(colour >> 16 & 0xff) / 255.0f, (colour >> 8 & 0xff) / 255.0f,
                             (colour & 0xff) / 255.0f};
}

uint32_t colour_readable_on(uint32_t background)
{
    struct channels under = colour_channels(background);
    double luma = 0.299 * under.red + 0.587 * under.green + 0.114 * under.blue;
    return luma > 0.56 ? 0x14171a : 0xffffff;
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
