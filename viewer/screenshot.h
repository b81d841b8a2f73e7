/* Saves an exact picture of the selection as a PNG file, without a display. */
#pragma once

#include "viewer/chart/chart.h"

/* Reads `1920x1080`. */
MUST_USE bool screenshot_parse_size(const char *text, int *width_px, int *height_px,
                                    GError **error);

/* On failure, whatever was at `path` is left as it was. */
MUST_USE bool screenshot_save(struct chart *chart, const char *path, GError **error);
