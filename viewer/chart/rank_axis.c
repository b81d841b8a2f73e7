#include "viewer/chart/rank_axis.h"

#include "viewer/chart/time_axis.h"

enum {
    PADDING_PX = 12,
    LABEL_PITCH_PX = TEXT_HEIGHT_PX + 2,
    THUMB_WIDTH_PX = 4,
    LEAST_THUMB_PX = 16,
};

static const char heading[] = "Rank";

int rank_axis_width_px(struct text *text, const struct timeline *timeline)
{
    uint32_t last_rank = timeline->rank_count - 1;
    g_autofree char *widest = g_strdup_printf("%u–%u", last_rank, last_rank);
    g_strdelimit(widest, "123456789", '0');
    return 2 * PADDING_PX +
           MAX(text_width_px(text, TEXT_NORMAL, widest), text_width_px(text, TEXT_NORMAL, heading));
}

static char *band_label(const struct timeline *timeline, const struct band *band)
{
    struct timeline_row first = timeline_row(timeline, band->first_row);
    if (band->row_count == 1 && first.thread > 0)
        return g_strdup_printf("%u.%u", first.rank, first.thread);
    uint32_t last_rank = timeline_row(timeline, band->first_row + band->row_count - 1).rank;
    if (last_rank == first.rank)
        return g_strdup_printf("%u", first.rank);
    return g_strdup_printf("%u–%u", first.rank, last_rank);
}

static void paint_thumb(const struct painter *painter)
{
    const struct plot *plot = &painter->plot;
    const struct range *places = &painter->scene->request.viewport.places;
    double hidden = places->highest - places->length;
    if (hidden < 0.5)
        return;
    int x = plot->x + plot->width + THUMB_WIDTH_PX + 2;
    int height = MAX(LEAST_THUMB_PX, (int)(plot->height * places->length / places->highest));
    int y = plot->y + (int)((plot->height - height) * places->start / hidden);
    colour_fill(painter->cr, painter->theme->grid, x, plot->y, THUMB_WIDTH_PX, plot->height);
    colour_fill(painter->cr, painter->theme->faint_text, x, y, THUMB_WIDTH_PX, height);
}

void rank_axis_paint(const struct painter *painter)
{
    const struct plot *plot = &painter->plot;
    struct text_placing placing = {
        .x = plot->x - PADDING_PX,
        .middle_y = plot->y - TIME_AXIS_HEIGHT_PX / 2.0,
        .align = 1,
        .colour = painter->theme->faint_text,
    };
    text_draw(painter->text, painter->cr, heading, placing);

    const GArray *bands = painter->scene->bands;
    uint32_t every = 1;
    while ((double)every * plot->height / bands->len < LABEL_PITCH_PX)
        every *= 2;

    /* Counted from the first chosen row, so that labels scroll with their bands. */
    const struct band *top = bands_at(bands, 0);
    uint32_t bands_above = top->first_place / top->row_count;
    placing.colour = painter->theme->text;
    for (uint32_t band = (every - bands_above % every) % every; band < bands->len; band += every) {
        g_autofree char *label = band_label(painter->scene->timeline, bands_at(bands, band));
        struct bar bar = painter_bar(painter, band);
        placing.middle_y = bar.y + bar.height / 2.0;
        text_draw(painter->text, painter->cr, label, placing);
        if (every > 1)
            colour_fill(painter->cr, painter->theme->faint_text, plot->x - 7,
                        bar.y + (bar.height >> 1), 5, 1);
    }
    paint_thumb(painter);
}
