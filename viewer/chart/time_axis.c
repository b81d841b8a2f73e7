#include "viewer/chart/time_axis.h"

#include "analysis/units.h"

#include <math.h>

enum {
    LABEL_GAP_PX = 56,
    TICK_PX = 6,
    LABEL_OVERHANG_PX = 10,
};

/* Labels get longer as the step gets finer, so the step is chosen for a finer one's labels. */
static int64_t choose_step_ns(const struct painter *painter, const struct range *time_ns,
                              int64_t end_ns)
{
    double pixel_ns = time_ns->length / painter->plot.width;
    g_autofree char *sample =
        units_format_time(end_ns, units_round_step_ns(pixel_ns * LABEL_GAP_PX), end_ns);
    g_strdelimit(sample, "123456789", '0');
    return units_round_step_ns(pixel_ns *
                               (text_width_px(painter->text, TEXT_NORMAL, sample) + LABEL_GAP_PX));
}

void time_axis_paint(const struct painter *painter)
{
    const struct plot *plot = &painter->plot;
    const struct range *time_ns = &painter->time_ns;
    int64_t end_ns = (int64_t)range_value_at(time_ns, 1);
    int64_t step_ns = choose_step_ns(painter, time_ns, end_ns);

    colour_fill(painter->cr, painter->theme->grid, plot->x, plot->y - 1, plot->width, 1);
    for (int64_t tick = (int64_t)ceil(time_ns->start / (double)step_ns); tick <= end_ns / step_ns;
         tick++) {
        double x = floor(painter_x_of_time(painter, (double)(tick * step_ns)));
        colour_fill(painter->raster, painter->theme->grid, x, plot->y, 1, plot->height);
        colour_fill(painter->cr, painter->theme->faint_text, x, plot->y - TICK_PX, 1, TICK_PX - 1);

        g_autofree char *label = units_format_time(tick * step_ns, step_ns, end_ns);
        double half_px = text_width_px(painter->text, TEXT_NORMAL, label) / 2.0;
        struct text_placing placing = {
            .x = CLAMP(x, plot->x + half_px, plot->x + plot->width - half_px + LABEL_OVERHANG_PX),
            .middle_y = plot->y - TICK_PX - TEXT_HEIGHT_PX / 2.0 - 2,
            .align = 0.5,
            .colour = painter->theme->faint_text,
        };
        text_draw(painter->text, painter->cr, label, placing);
    }
}
