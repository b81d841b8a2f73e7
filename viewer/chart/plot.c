#include "viewer/chart/plot.h"

#include <glib.h>

enum {
    TALLEST_BAR_PX = 84,
    LEAST_PITCH_WITH_GAP_PX = 6,
    LEAST_PITCH_WITH_WIDE_GAP_PX = 12,
};

struct bar plot_bar(const struct plot *plot, uint32_t band, uint32_t band_count)
{
    int top = (int64_t)plot->height * band / band_count;
    int bottom = (int64_t)plot->height * (band + 1) / band_count;
    int pitch = plot->height / (int)band_count;
    if (band_count == 1 && pitch <= TALLEST_BAR_PX)
        return (struct bar){plot->y, pitch};
    if (pitch < LEAST_PITCH_WITH_WIDE_GAP_PX) {
        int height = bottom - top - (pitch >= LEAST_PITCH_WITH_GAP_PX);
        return (struct bar){plot->y + top, MAX(height, 1)};
    }

    /* Wide gaps are where message lines read best. */
    int height = MIN(TALLEST_BAR_PX, pitch - 1 - (pitch - 8) * 3 / 10);
    return (struct bar){plot->y + (top + bottom - height) / 2, height};
}
