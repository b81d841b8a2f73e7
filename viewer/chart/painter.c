#include "viewer/chart/painter.h"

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
    cairo_surface_t *image = cairo_get_target(painter->cr);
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
    cairo_surface_mark_dirty(cairo_get_target(painter->cr));
}
