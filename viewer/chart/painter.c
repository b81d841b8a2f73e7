#include "viewer/chart/painter.h"

#include <math.h>

static int image_scale(cairo_surface_t *image)
{
    double scale;
    cairo_surface_get_device_scale(image, &scale, NULL);
    return (int)scale;
}

void painter_fit_image(cairo_surface_t **image, int width, int height, int scale)
{
    if (*image && image_scale(*image) == scale &&
        cairo_image_surface_get_width(*image) == width * scale &&
        cairo_image_surface_get_height(*image) == height * scale)
        return;
    cairo_surface_destroy(*image);
    *image = cairo_image_surface_create(CAIRO_FORMAT_RGB24, width * scale, height * scale);
    cairo_surface_set_device_scale(*image, scale, scale);
}

struct pixels painter_begin_pixels(const struct painter *painter)
{
    cairo_surface_t *image = cairo_get_target(painter->raster);
    cairo_surface_flush(image);
    const struct plot *plot = &painter->plot;
    int scale = image_scale(image);
    ptrdiff_t stride = cairo_image_surface_get_stride(image) / (int)sizeof(uint32_t);
    uint32_t *corner = (uint32_t *)cairo_image_surface_get_data(image);
    return (struct pixels){corner + (plot->y * stride + plot->x) * scale, stride,
                           plot->width * scale, plot->height * scale, scale};
}

void painter_end_pixels(const struct painter *painter)
{
    cairo_surface_mark_dirty(cairo_get_target(painter->raster));
}

/* No bin is narrower than a column, so each one is under some column's middle. */
int32_t *painter_find_bins(const struct painter *painter, const struct layer *layer, int width)
{
    int32_t *bins = g_new(int32_t, width);
    double bins_per_ns = ldexp(1, -(int)layer->grid.shift);
    double first = painter->time_ns.start * bins_per_ns - (double)layer->grid.first_bin;
    double bins_per_column = painter->time_ns.length * bins_per_ns / width;
    for (int x = 0; x < width; x++) {
        double bin = first + (x + 0.5) * bins_per_column;
        bins[x] = bin >= 0 && bin < layer->grid.bin_count ? (int32_t)bin : -1;
    }
    return bins;
}

double painter_x_of_bin(const struct painter *painter, const struct layer *layer, uint32_t bin)
{
    double x = painter_x_of_time(
        painter, ldexp((double)(layer->grid.first_bin + bin), (int)layer->grid.shift));
    return CLAMP(x, painter->plot.x, painter->plot.x + painter->plot.width);
}

uint32_t painter_key_colour(const struct painter *painter, const struct layer *layer, uint32_t key)
{
    return palette_colour(painter->palette, painter->theme, layer_key_name(layer, key),
                          table_cell(&layer->legend, key, "family").number);
}
