#include "viewer/chart/call_names.h"

#include <math.h>

enum {
    PADDING_PX = 5,
    NARROWEST_PX = 32,
};

/* The kind that a cell is painted in from top to bottom; computing, which is not named, if none. */
static uint32_t solid_kind(struct cell cell)
{
    if (cell.call_share == SHARE_FULL)
        return cell.top_call;
    return cell.call_share == 0 ? cell_dominant(cell) : KIND_COMPUTING;
}

static double x_of_bin(const struct painter *painter, const struct band_cells *band, uint32_t bin)
{
    double x = painter_x_of_time(painter, ldexp((double)(band->first_bin + bin), band->shift));
    return CLAMP(x, painter->plot.x, painter->plot.x + painter->plot.width);
}

static void name_stretch(const struct painter *painter, uint32_t kind, double left, double right,
                         struct bar bar)
{
    if (right - left < NARROWEST_PX)
        return;
    const char *name = palette_name(painter->palette, kind);
    double room_px = right - left - 2 * PADDING_PX;
    if (text_width_px(painter->text, TEXT_NORMAL, name) > room_px && g_str_has_prefix(name, "MPI_"))
        name += strlen("MPI_");
    if (text_width_px(painter->text, TEXT_NORMAL, name) > room_px)
        return;

    /* Message lines end in the middle of a bar, so a tall one has its name above them. */
    struct text_placing placing = {
        .x = left + PADDING_PX,
        .middle_y = bar.y + MIN(bar.height / 2.0, TEXT_HEIGHT_PX - 3),
        .colour = kind == KIND_UNRECORDED
                      ? painter->theme->faint_text
                      : colour_readable_on(painter->palette->call_colours[kind]),
    };
    text_draw(painter->text, painter->cr, name, placing);
}

void call_names_paint(const struct painter *painter)
{
    if (painter_bar(painter, 0).height < TEXT_HEIGHT_PX)
        return;
    for (uint32_t index = 0; index < painter->scene->bands->len; index++) {
        const struct band_cells *band = scene_cells(painter->scene, index);
        for (uint32_t first = 0, end; first < band->bin_count; first = end) {
            uint32_t kind = solid_kind(band->cells[first]);
            for (end = first + 1; end < band->bin_count && solid_kind(band->cells[end]) == kind;)
                end++;
            if (kind != KIND_COMPUTING)
                name_stretch(painter, kind, x_of_bin(painter, band, first),
                             x_of_bin(painter, band, end), painter_bar(painter, index));
        }
    }
}
