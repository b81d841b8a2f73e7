#pragma once

#include <glib.h>
#include <stdint.h>

/* A PNG file of pixels that are 0xRRGGBB, line by line. */
GBytes *png_of_pixels(const uint32_t *pixels, uint32_t width_px, uint32_t height_px);
