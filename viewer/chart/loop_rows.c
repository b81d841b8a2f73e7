#include "viewer/chart/loop_rows.h"

#include "analysis/cqa/notes.h"
#include "analysis/loops/profile.h"
#include "analysis/picture/loop_spans.h"

#include <math.h>

enum {
    TALLEST_ROW_PX = 20,
    NAME_PADDING_PX = 5,
    LEAST_NAMED_WIDTH_PX = 60,
};

uint32_t loop_colour(const struct loop_profile *profile, uint32_t loop)
{
    static const uint32_t colours[LOOP_COLOURS + 1] = {0x2f7f86, 0xd9a441, 0x7d6bb0, 0x74a85a,
                                                       0xb8607e, 0x5b8fc7, 0xa5713f, 0x8a9199};
    return colours[MIN(profile->source_of[loop], LOOP_COLOURS)];
}

static void paint_span(const struct painter *painter, const struct loop_span *span, int y,
                       int height)
{
    const struct plot *plot = &painter->plot;
    double left = round(fmax(painter_x_of_time(painter, (double)span->begin_ns), plot->x));
    double right =
        round(fmin(painter_x_of_time(painter, (double)span->end_ns), plot->x + plot->width));
    if (right <= left)
        return;
    uint32_t colour = loop_colour(painter->scene->selection->loops, span->loop);
    colour_fill(painter->cr, colour, left, y, right - left, height);
    if (height < TEXT_HEIGHT_PX || right - left < LEAST_NAMED_WIDTH_PX)
        return;
    g_autofree char *title =
        loop_title(painter->scene->selection->loops->hot.loops.items[span->loop].row);
    text_draw(painter->text, painter->cr, title,
              (struct text_placing){left + NAME_PADDING_PX, y + height / 2.0,
                                    .max_width_px = (int)(right - left) - 2 * NAME_PADDING_PX,
                                    .colour = colour_readable_on(colour)});
}

void loop_rows_paint(const struct painter *painter)
{
    const struct scene *scene = painter->scene;
    int pitch = painter->plot.height / (int)scene->bands->len;
    for (uint32_t index = 0, band = 0; index < scene->loop_spans->len; index++) {
        const struct loop_span *span = &g_array_index(scene->loop_spans, struct loop_span, index);
        while (bands_at(scene->bands, band)->first_row != span->row)
            band++;
        struct bar bar = painter_bar(painter, band);
        paint_span(painter, span, bar.y + bar.height + 1,
                   CLAMP((pitch - bar.height) / 2 - 1, 2, TALLEST_ROW_PX));
    }
}
