#include "viewer/chart/bands.h"

#include <math.h>

/* The widest lane up to `level` that holds `place` and only chosen rows. */
static struct band widest_band(uint32_t timeline_rows, const GArray *chosen_rows, uint32_t place,
                               uint32_t level)
{
    const uint32_t *rows = &g_array_index(chosen_rows, uint32_t, 0);
    uint32_t row = rows[place];
    for (; level > 0; level--) {
        uint64_t lane_rows = UINT64_C(1) << (GROUP_SHIFT * level);
        uint32_t rows_above = row % lane_rows;
        uint32_t first_row = row - rows_above;
        uint32_t row_count = MIN(lane_rows, timeline_rows - first_row);
        if (rows_above > place || place - rows_above + row_count > chosen_rows->len)
            continue;

        /* Rows ascend, so if both ends are in place then so is all between them. */
        uint32_t first_place = place - rows_above;
        if (rows[first_place] == first_row &&
            rows[first_place + row_count - 1] == first_row + row_count - 1)
            return (struct band){level, row / lane_rows, first_row, row_count, first_place};
    }
    return (struct band){0, row, row, 1, place};
}

GArray *bands_choose(uint32_t timeline_rows, const GArray *chosen_rows, const struct range *places,
                     uint32_t room)
{
    uint32_t count = lround(places->length);
    uint32_t first = MIN((uint32_t)lround(places->start), chosen_rows->len - count);
    uint32_t top_level = lane_top_level(timeline_rows);
    GArray *bands = g_array_new(FALSE, FALSE, sizeof(struct band));
    for (uint32_t level = 0; level <= top_level; level++) {
        g_array_set_size(bands, 0);
        uint32_t place = first;
        while (place < first + count && (bands->len < room || level == top_level)) {
            struct band band = widest_band(timeline_rows, chosen_rows, place, level);
            g_array_append_val(bands, band);
            place = band.first_place + band.row_count;
        }
        if (place >= first + count)
            break;
    }
    return bands;
}

uint32_t bands_row_count(const GArray *bands, uint32_t first, uint32_t count)
{
    const struct band *last = bands_at(bands, first + count - 1);
    return last->first_row + last->row_count - bands_at(bands, first)->first_row;
}

uint32_t bands_unbroken(const GArray *bands, uint32_t first)
{
    uint32_t end = first + 1;
    while (end < bands->len &&
           bands_at(bands, end)->first_row ==
               bands_at(bands, end - 1)->first_row + bands_at(bands, end - 1)->row_count)
        end++;
    return end - first;
}

double bands_depth_of_place(const GArray *bands, uint32_t place)
{
    uint32_t index = 0;
    for (uint32_t left = bands->len; left > 1; left -= left / 2)
        index += bands_at(bands, index + left / 2)->first_place <= place ? left / 2 : 0;
    const struct band *band = bands_at(bands, index);
    return index + (place + 0.5 - band->first_place) / band->row_count;
}

uint32_t bands_row_at_depth(const GArray *bands, double depth)
{
    double inside = CLAMP(depth, 0, nextafter(bands->len, 0));
    const struct band *band = bands_at(bands, (uint32_t)inside);
    return band->first_row + (uint32_t)((inside - floor(inside)) * band->row_count);
}
