#include "viewer/chart/rank_axis.h"

#include "analysis/table/packing.h"
#include "viewer/chart/time_axis.h"

#include <math.h>

enum {
    PADDING_PX = 12,
    LABEL_PITCH_PX = TEXT_HEIGHT_PX + 2,
    POINTER_PX = 4,
};

int rank_axis_width_px(int64_t rank_count)
{
    g_autofree char *widest = g_strdup_printf("%u–%u", (unsigned)MAX(rank_count - 1, 10),
                                              (unsigned)MAX(rank_count - 1, 10));
    return 2 * PADDING_PX +
           text_width_px(text_shared(), TEXT_NORMAL, g_strdelimit(widest, "123456789", '0'));
}

static bool is_free(const GArray *taken_ys, double y)
{
    bool has_room = true;
    for (guint at = 0; at < taken_ys->len; at++)
        has_room &= fabs(g_array_index(taken_ys, double, at) - y) >= TEXT_HEIGHT_PX - 2;
    return has_room;
}

static void paint_outliers(const struct painter *painter, struct text_placing placing,
                           GArray *taken_ys)
{
    const struct table *outliers = &painter->scene->outliers;
    placing.style = TEXT_STRONG;
    placing.colour = painter->theme->poor;
    for (size_t row = 0; row < table_row_count(outliers); row++) {
        double y = placing.middle_y =
            painter_y_of_place(painter, (uint32_t)table_cell(outliers, row, "place").number);
        if (!plot_holds(&painter->plot, painter->plot.x, y))
            continue;
        colour_use(painter->cr, placing.colour, 1);
        cairo_move_to(painter->cr, painter->plot.x - 1, y);
        cairo_rel_line_to(painter->cr, -2 * POINTER_PX, -POINTER_PX);
        cairo_rel_line_to(painter->cr, 0, 2 * POINTER_PX);
        cairo_fill(painter->cr);
        if (is_free(taken_ys, y))
            text_draw(painter->text, painter->cr, text_or(table_cell(outliers, row, "label"), ""),
                      placing);
        g_array_append_val(taken_ys, y);
    }
}

void rank_axis_paint(const struct painter *painter)
{
    const struct plot *plot = &painter->plot;
    const struct scene *scene = painter->scene;
    struct text_placing placing = {plot->x - PADDING_PX, plot->y - TIME_AXIS_HEIGHT_PX / 2.0 - 2, 1,
                                   plot->x - PADDING_PX - 2, .colour = painter->theme->faint_text};
    text_draw(painter->text, painter->cr,
              get_number(scene->values, "has_objects")        ? ""
              : scene->question.look.folding == FOLD_TO_NODES ? "Node"
                                                              : "Rank",
              placing);
    g_autoptr(GArray) taken_ys = g_array_new(false, false, sizeof(double));
    paint_outliers(painter, placing, taken_ys);

    uint32_t every = 1;
    while ((double)every * plot->height / scene->bands.count < LABEL_PITCH_PX)
        every *= 2;
    /* Counted from the first place, so that labels scroll with their bands. */
    uint32_t bands_above = scene->bands.first_place / scene->bands.places_each;
    placing.colour = painter->theme->text;
    for (uint32_t band = (every - bands_above % every) % every; band < scene->bands.count;
         band += every) {
        struct bar bar = painter_bar(painter, band);
        if (!is_free(taken_ys, placing.middle_y = bar.y + bar.height / 2.0))
            continue;
        text_draw(painter->text, painter->cr,
                  text_or(table_cell(&scene->labels, band, "label"), ""), placing);
        if (every > 1)
            colour_fill(painter->cr, painter->theme->faint_text, plot->x - 7,
                        bar.y + (bar.height >> 1), 5, 1);
    }
}
