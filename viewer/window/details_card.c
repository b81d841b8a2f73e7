#include "viewer/window/details_card.h"

enum {
    PADDING_PX = 12,
    COLUMN_GAP_PX = 12,
    HEADING_PX = 26,
    LINE_PX = 19,
    RADIUS_PX = 8,
    DOT_RADIUS_PX = 6,
    WIDEST_PX = 620,
};

static const struct detail *line_at(const struct details *details, int index)
{
    return &g_array_index(details->lines, struct detail, index);
}

static int lines_that_fit(const struct details *details, int height_px)
{
    return MIN((int)details->lines->len, (height_px - 2 * PADDING_PX - HEADING_PX) / LINE_PX);
}

struct card_size details_card_measure(const struct chart *chart, const struct details *details)
{
    int line_count = lines_that_fit(details, chart->height_px);
    int label_px = 0, text_px = 0;
    for (int i = 0; i < line_count; i++) {
        const struct detail *line = line_at(details, i);
        label_px = MAX(label_px, text_width_px(chart->text, TEXT_NORMAL, line->label));
        text_px = MAX(text_px, text_width_px(chart->text, TEXT_NORMAL, line->text));
    }
    const char *name = palette_name(chart->palette, details->kind);
    int heading_px = 3 * DOT_RADIUS_PX + text_width_px(chart->text, TEXT_STRONG, name);
    int width_px = MAX(heading_px, label_px + COLUMN_GAP_PX + text_px) + 2 * PADDING_PX;
    return (struct card_size){
        .width_px = MIN(width_px, MIN(WIDEST_PX, chart->width_px)),
        .height_px = 2 * PADDING_PX + HEADING_PX + line_count * LINE_PX,
        .label_width_px = label_px,
    };
}

static void paint_paper(const struct theme *theme, struct card_size size, cairo_t *cr)
{
    double near = RADIUS_PX + 0.5;
    cairo_arc(cr, size.width_px - near, size.height_px - near, RADIUS_PX, 0, G_PI_2);
    cairo_arc(cr, near, size.height_px - near, RADIUS_PX, G_PI_2, G_PI);
    cairo_arc(cr, near, near, RADIUS_PX, G_PI, 3 * G_PI_2);
    cairo_arc(cr, size.width_px - near, near, RADIUS_PX, 3 * G_PI_2, 2 * G_PI);
    cairo_close_path(cr);
    colour_use(cr, theme->card, 1);
    cairo_fill_preserve(cr);
    colour_use(cr, colour_mix(theme->card, theme->text, 80), 1);
    cairo_set_line_width(cr, 1);
    cairo_stroke(cr);
}

void details_card_paint(const struct chart *chart, const struct details *details,
                        struct card_size size, cairo_t *cr)
{
    const struct theme *theme = chart->theme;
    paint_paper(theme, size, cr);

    struct text_placing heading = {
        .x = PADDING_PX + 3 * DOT_RADIUS_PX,
        .middle_y = PADDING_PX + LINE_PX / 2.0,
        .style = TEXT_STRONG,
        .colour = theme->text,
    };
    text_draw(chart->text, cr, palette_name(chart->palette, details->kind), heading);
    colour_use(cr, palette_colour(chart->palette, theme, details->kind), 1);
    cairo_arc(cr, PADDING_PX + DOT_RADIUS_PX, heading.middle_y, DOT_RADIUS_PX, 0, 2 * G_PI);
    cairo_fill(cr);

    int text_x = PADDING_PX + size.label_width_px + COLUMN_GAP_PX;
    struct text_placing label = {.x = PADDING_PX, .colour = theme->faint_text};
    struct text_placing text = {
        .x = text_x,
        .max_width_px = size.width_px - PADDING_PX - text_x,
        .colour = theme->text,
    };
    for (int i = 0; i < lines_that_fit(details, size.height_px); i++) {
        label.middle_y = text.middle_y = heading.middle_y + HEADING_PX + i * LINE_PX;
        text_draw(chart->text, cr, line_at(details, i)->label, label);
        text_draw(chart->text, cr, line_at(details, i)->text, text);
    }
}
