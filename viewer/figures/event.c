#include "viewer/figures/event.h"

enum {
    LINE_PX = 19,
    LABEL_GAP_PX = 10,
    CARD_PADDING_PX = 10,
    MOST_CARD_LINES = 11,
    WIDEST_CARD_PX = 520,
};

static struct target target_of(const struct table *lines, size_t row)
{
    struct value own = table_cell(lines, row, "row");
    return (struct target){own.type,
                           table_cell(lines, row, "time").number,
                           0,
                           own.type ? AT_ROW : AT_PLACES,
                           own.number,
                           kept_text(cell_text(lines, row, "file")),
                           table_cell(lines, row, "line").number};
}

struct target event_partner(const struct figure *figure)
{
    for (int table = EVENT_WAIT; table >= EVENT_LINES; table--) {
        for (size_t row = 0; row < table_row_count(&figure->tables[table]); row++) {
            struct target target = target_of(&figure->tables[table], row);
            if (target.has_time)
                return target;
        }
    }
    return (struct target){0};
}

void event_offer_wait(struct figure *figure)
{
    static const struct column columns[] = {{"label", VALUE_TEXT}, {"text", VALUE_TEXT}};
    table_release(&figure->tables[EVENT_WAIT]);
    figure->tables[EVENT_WAIT] = TABLE_OF(columns);
    TABLE_ADD_ROW(&figure->tables[EVENT_WAIT], value_text("Wait"),
                  value_text("Press J to find its cause. That takes one pass over the run."));
}

struct line {
    const char *label;
    const char *text;
    struct target target;
};

/* `*amount` is the caller's to free. */
static GArray *list_lines(const struct figure *figure, char **amount)
{
    GArray *lines = g_array_new(false, false, sizeof(struct line));
    size_t count;
    const double *number = get_items(figure->answer, "amount", sizeof *number, &count);
    enum value_type type = (enum value_type)get_number(figure->answer, "amount_type");
    g_autofree char *words = count && type ? words_of_amount(type, *number) : NULL;
    *amount =
        words ? g_strconcat(
                    words, figure->answered.look.colouring == BY_COUNTER ? " a second" : NULL, NULL)
              : NULL;
    const struct line own[] = {{"Shown", *amount ? *amount : get_text(figure->answer, "stroke")},
                               {"Flag", get_text(figure->answer, "flag")}};
    for (size_t at = 0; at < G_N_ELEMENTS(own); at++)
        g_array_append_vals(lines, &own[at], *own[at].text != 0);
    for (int table = EVENT_WAIT; table >= EVENT_LINES; table--) {
        const struct table *from = &figure->tables[table];
        for (size_t row = 0; row < table_row_count(from); row++)
            g_array_append_vals(lines,
                                &(struct line){cell_text(from, row, "label"),
                                               cell_text(from, row, "text"), target_of(from, row)},
                                1);
    }
    return lines;
}

static int widest_px(const GArray *lines, bool of_labels)
{
    int width_px = 0;
    for (guint at = 0; at < lines->len; at++) {
        const struct line *line = &g_array_index(lines, struct line, at);
        width_px = MAX(width_px, text_width_px(text_shared(), TEXT_NORMAL,
                                               of_labels ? line->label : line->text));
    }
    return width_px;
}

static int paint_name(const struct figure *figure, const struct canvas *canvas, int x, int y)
{
    const char *name = get_text(figure->answer, "name");
    if (*name && canvas->cr) {
        canvas_dot(canvas, x, y + LINE_PX / 2.0, name, get_number(figure->answer, "family"));
        canvas_write(canvas, name,
                     (struct text_placing){x + 16, y + LINE_PX / 2.0, 0,
                                           canvas->width_px - 2 * x - 16, TEXT_STRONG});
    }
    return y + (*name ? LINE_PX + 6 : 0);
}

void event_paint_card(const struct figure *figure, struct canvas *canvas)
{
    g_autofree char *amount = NULL;
    g_autoptr(GArray) lines = list_lines(figure, &amount);
    g_array_set_size(
        lines, MIN(lines->len, (guint)CLAMP(canvas->height_px / LINE_PX - 3, 1, MOST_CARD_LINES)));
    int text_x = CARD_PADDING_PX + widest_px(lines, true) + LABEL_GAP_PX;
    int name_px = 16 + CARD_PADDING_PX +
                  text_width_px(text_shared(), TEXT_STRONG, get_text(figure->answer, "name"));
    int width_px = canvas->content_width_px =
        MIN(MAX(text_x + widest_px(lines, false), name_px) + CARD_PADDING_PX,
            MIN(WIDEST_CARD_PX, canvas->width_px));
    int y = paint_name(figure, &(struct canvas){0}, 0, CARD_PADDING_PX);
    canvas->content_height_px = lines->len ? y + (int)lines->len * LINE_PX + CARD_PADDING_PX : 0;
    if (!canvas->cr)
        return;
    colour_round(canvas->cr, colour_mix(canvas->theme->card, canvas->theme->text, 80), 0, 0,
                 width_px, canvas->content_height_px, 8);
    colour_round(canvas->cr, canvas->theme->card, 1, 1, width_px - 2, canvas->content_height_px - 2,
                 7);
    paint_name(figure, canvas, CARD_PADDING_PX, CARD_PADDING_PX);
    for (guint at = 0; at < lines->len; at++, y += LINE_PX) {
        const struct line *line = &g_array_index(lines, struct line, at);
        canvas_write(canvas, line->label,
                     (struct text_placing){CARD_PADDING_PX, y + LINE_PX / 2.0,
                                           .colour = canvas->theme->faint_text});
        canvas_write(canvas, line->text,
                     (struct text_placing){text_x, y + LINE_PX / 2.0, 0,
                                           width_px - text_x - CARD_PADDING_PX});
    }
}

static void paint(struct figure *figure, struct canvas *canvas)
{
    g_autofree char *amount = NULL;
    g_autoptr(GArray) lines = list_lines(figure, &amount);
    int y = paint_name(figure, canvas, FIGURE_MARGIN_PX, FIGURE_MARGIN_PX);
    int text_x =
        FIGURE_MARGIN_PX + MIN(widest_px(lines, true), canvas->width_px / 3) + LABEL_GAP_PX;
    if (!lines->len)
        canvas_paragraph(canvas, FIGURE_MARGIN_PX, y,
                         "Click an event, or press Enter for the one at the playhead.", TEXT_NORMAL,
                         canvas->theme->faint_text);
    for (guint at = 0; at < lines->len; at++) {
        const struct line *line = &g_array_index(lines, struct line, at);
        bool leads = line->target.has_time || line->target.file;
        int label_px =
            text_draw_wrapped(text_shared(), canvas->cr, line->label,
                              (struct text_placing){FIGURE_MARGIN_PX, y + FIGURE_LINE_PX / 2.0, 0,
                                                    text_x - FIGURE_MARGIN_PX - LABEL_GAP_PX + 1,
                                                    .colour = canvas->theme->faint_text});
        int end_y = canvas_paragraph(canvas, text_x, y, line->text, TEXT_NORMAL,
                                     leads ? canvas->theme->accent : canvas->theme->text);
        end_y = MAX(end_y, y + label_px + 5);
        if (leads)
            canvas_add_area(canvas,
                            (struct plot){text_x - 4, y, canvas->width_px - text_x, end_y - y},
                            line->target.has_time ? "Go there" : "Show the source", line->target);
        y = end_y;
    }
}

const struct figure_kind event_figure = {
    "event", "The chosen event", {ASK_EVENT}, {"lines"}, paint};
