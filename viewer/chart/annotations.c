#include "viewer/chart/annotations.h"

#include <math.h>

enum {
    BEYOND_PX = 100,
    FLAG_PX = 9,
    LEAST_FLAG_GAP_PX = 4,
};

/* cairo's coordinates overflow far outside the picture. */
static double x_of(const struct painter *painter, float time)
{
    return fmin(fmax(painter_x_of_tie(painter, time), -BEYOND_PX),
                painter->plot.x + painter->plot.width + BEYOND_PX);
}

static double y_of(const struct painter *painter, uint32_t place)
{
    return fmin(fmax(painter_y_of_place(painter, place), -BEYOND_PX),
                painter->plot.y + painter->plot.height + BEYOND_PX);
}

/* Upright and level lines only, which cost no more than boxes. */
static void add_line(cairo_t *cr, double from_x, double from_y, double to_x, double to_y,
                     int width_px)
{
    cairo_rectangle(cr, round(fmin(from_x, to_x) - width_px / 2.0),
                    round(fmin(from_y, to_y) - width_px / 2.0),
                    round(fabs(to_x - from_x)) + width_px, round(fabs(to_y - from_y)) + width_px);
}

static void fill_with(cairo_t *cr, uint32_t colour)
{
    colour_use(cr, colour, 1);
    cairo_fill(cr);
}

/* A line joins the members when the last one arrives, and a knot says which that was. */
static void paint_collectives(const struct painter *painter)
{
    const struct ties *ties = &painter->scene->collectives;
    for (const struct tie *tie = ties->items; ties->count && tie < ties->items + ties->count;
         tie++) {
        double x = x_of(painter, tie->to_time), last_y = y_of(painter, tie->detail);
        add_line(painter->cr, x, y_of(painter, tie->from_place), x, y_of(painter, tie->to_place),
                 1);
        add_line(painter->cr, x, last_y, x, last_y, 5);
    }
    fill_with(painter->cr, painter->theme->text);
}

static void paint_path(const struct painter *painter, int width_px, uint32_t colour)
{
    const struct ties *ties = &painter->scene->path;
    for (size_t at = 0; at < ties->count; at++) {
        const struct tie *piece = &ties->items[at];
        double y = y_of(painter, piece->from_place), left = x_of(painter, piece->from_time);
        add_line(painter->cr, left, y, x_of(painter, piece->to_time), y, width_px);
        if (at + 1 < ties->count && left - x_of(painter, piece[1].to_time) < 2)
            add_line(painter->cr, left, y, left, y_of(painter, piece[1].from_place), width_px - 2);
    }
    fill_with(painter->cr, colour);
}

void annotations_paint_flags(const struct painter *painter)
{
    const struct layer *layer = &painter->scene->layers[LAYER_FLAGS];
    const struct plot *plot = &painter->plot;
    struct pixels pixels = painter_begin_pixels(painter);
    g_autofree int32_t *bins = painter_find_bins(painter, layer, pixels.width);
    for (uint32_t band = 0; band < layer->band_count; band++) {
        struct bar bar = painter_bar(painter, band);
        int height = MIN(bar.height, FLAG_PX) * pixels.scale, free_x = 0;
        uint32_t *top = pixels.first + (bar.y - plot->y) * pixels.scale * pixels.stride;
        for (int x = 0; x < pixels.width; x++) {
            if (x < free_x || bins[x] < 0 || (x && bins[x] == bins[x - 1]) ||
                !layer->shares[(size_t)band * layer->grid.bin_count + (size_t)bins[x]])
                continue;
            free_x = x + LEAST_FLAG_GAP_PX * pixels.scale;
            for (int y = 0; y < height; y++) {
                int length =
                    pixels.scale + (y < height * 2 / 3 ? 2 * MIN(y + 1, height * 2 / 3 - y) : 0);
                for (int right = x; right < MIN(x + length, pixels.width); right++)
                    top[y * pixels.stride + right] = painter->theme->text;
            }
        }
    }
    painter_end_pixels(painter);
}

void annotations_paint(const struct painter *painter)
{
    const struct plot *plot = &painter->plot;
    cairo_save(painter->cr);
    cairo_rectangle(painter->cr, plot->x, plot->y, plot->width, plot->height);
    cairo_clip(painter->cr);
    paint_collectives(painter);
    paint_path(painter, 5, painter->theme->background);
    paint_path(painter, 3, painter->theme->path);
    cairo_restore(painter->cr);
}
