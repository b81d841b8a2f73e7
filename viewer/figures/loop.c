/* One hot loop: its figures and advice, and its instructions. */
#include "viewer/figures/figure.h"

enum {
    LOOP,
    INSTRUCTIONS,
    PRESSURE,
    ADVICE,
};

enum {
    LINE_PX = 19,
    UNIT_PX = 96,
    CHAIN_PX = 4,
    TIME_PX = 66,
    NUMBER_PX = 42,
    LETTER_TENTHS = 73,
    MOST_UNITS = 8,
    MOST_LETTERS = 44,
};

static int paint_headlines(const struct figure *figure, struct canvas *canvas, int y)
{
    static const char *const shown[][2] = {{"cycles_per_iteration", "cycles a pass"},
                                           {"vector_ratio", "vector ratio"},
                                           {"self_s", "of its own"}};
    int x = FIGURE_MARGIN_PX, pitch = MIN((canvas->width_px - 2 * FIGURE_MARGIN_PX) / 3, 130);
    for (size_t at = 0; at < G_N_ELEMENTS(shown); at++, x += pitch) {
        g_autofree char *words = words_of_value(table_cell(&figure->tables[LOOP], 0, shown[at][0]));
        canvas_write(canvas, *words ? words : "–",
                     (struct text_placing){x, y + 12, 0, pitch, TEXT_LARGE});
        canvas_write(
            canvas, shown[at][1],
            (struct text_placing){x, y + 32, 0, pitch, .colour = canvas->theme->faint_text});
    }
    return y + 44;
}

static int paint_pressure(const struct figure *figure, struct canvas *canvas, int y)
{
    const struct table *table = &figure->tables[PRESSURE];
    double most = MAX(real_of(table_cell(table, 0, "cycles")),
                      real_of(table_cell(&figure->tables[LOOP], 0, "cycles_per_iteration")));
    if (table_row_count(table))
        y = canvas_heading(canvas, y,
                           table_cell(&figure->tables[LOOP], 0, "paths").number > 1
                               ? "Port pressure of all paths, in cycles"
                               : "Port pressure, in cycles a pass");
    for (size_t row = 0; row < MIN(table_row_count(table), MOST_UNITS); row++, y += LINE_PX) {
        double cycles = real_of(table_cell(table, row, "cycles"));
        char digits[G_ASCII_DTOSTR_BUF_SIZE];
        int x = FIGURE_MARGIN_PX + UNIT_PX, right = canvas->width_px - FIGURE_MARGIN_PX;
        canvas_write(canvas, cell_text(table, row, "unit"),
                     (struct text_placing){FIGURE_MARGIN_PX, y + LINE_PX / 2.0, 0, UNIT_PX - 4});
        canvas_gauge(canvas, (struct plot){x, y + 5, right - x - NUMBER_PX, 9}, cycles / most,
                     cycles >= 0.95 * most ? canvas->theme->poor : canvas->theme->good);
        canvas_write(canvas, g_ascii_formatd(digits, sizeof digits, "%.3g", cycles),
                     (struct text_placing){right, y + LINE_PX / 2.0, 1});
    }
    return y;
}

static void paint_loop(struct figure *figure, struct canvas *canvas)
{
    const struct theme *theme = canvas->theme;
    const struct table *advice = &figure->tables[ADVICE];
    const char *title = get_text(figure->answer, "title");
    canvas_dot(canvas, FIGURE_MARGIN_PX, FIGURE_MARGIN_PX / 2.0 + FIGURE_LINE_PX / 2.0, title,
               FAMILY_LOOP);
    int y = canvas_paragraph(canvas, FIGURE_MARGIN_PX + 16, FIGURE_MARGIN_PX / 2, title,
                             TEXT_STRONG, theme->text);
    canvas_add_area(canvas, (struct plot){0, 0, canvas->width_px, y}, "Show the source",
                    target_of_row(&figure->tables[LOOP], 0));
    y = paint_headlines(figure, canvas, y + 4);
    for (size_t row = 0; row < table_row_count(advice); row++) {
        int top = y + FIGURE_MARGIN_PX / 2;
        y = canvas_paragraph(canvas, FIGURE_MARGIN_PX, top, cell_text(advice, row, "lead"),
                             TEXT_STRONG, theme->accent);
        y = canvas_paragraph(canvas, FIGURE_MARGIN_PX, y - 3, cell_text(advice, row, "text"),
                             TEXT_NORMAL, theme->text);
        canvas_add_area(canvas, (struct plot){0, top, canvas->width_px, y - top}, "Show that line",
                        target_of_row(advice, row));
    }
    y = paint_pressure(figure, canvas, y);
    y = canvas_paragraph(canvas, FIGURE_MARGIN_PX, y + FIGURE_MARGIN_PX / 2,
                         get_text(figure->answer, "facts"), TEXT_NORMAL, theme->text);
    canvas_paragraph(canvas, FIGURE_MARGIN_PX, y, get_text(figure->answer, "model"), TEXT_NORMAL,
                     theme->faint_text);
}

struct listing {
    const struct table *table;
    double most_ns;
    int text_x;
    int ports_x;
};

static void paint_instruction(const struct listing *listing, size_t row, struct canvas *canvas,
                              int y)
{
    const struct table *table = listing->table;
    const struct theme *theme = canvas->theme;
    bool is_on_chain = *cell_text(table, row, "on_chain");
    double middle_y = y + LINE_PX / 2.0, time_ns = real_of(table_cell(table, row, "self_s"));
    g_autofree char *time = words_of_amount(VALUE_TIME, time_ns),
                    *line = words_of_value(table_cell(table, row, "line"));
    g_autofree char *latency = words_of_value(table_cell(table, row, "latency"));
    g_autofree char *tip =
        g_strdup_printf("%s  %s\nLatency %s%s", cell_text(table, row, "address"),
                        cell_text(table, row, "instruction"), *latency ? latency : "unknown",
                        is_on_chain ? ", on the slowest chain of dependences" : "");
    if (is_on_chain) {
        colour_fill(canvas->cr, colour_mix(theme->background, theme->poor, 28), 0, y,
                    MAX(canvas->content_width_px, canvas->width_px), LINE_PX);
        colour_fill(canvas->cr, theme->poor, 0, y, CHAIN_PX, LINE_PX);
    }
    if (row && !g_str_equal(cell_text(table, row, "block"), cell_text(table, row - 1, "block")))
        colour_fill(canvas->cr, theme->grid, 0, y, MAX(canvas->content_width_px, canvas->width_px),
                    1);
    if (time_ns > 0) {
        colour_fill(canvas->cr, colour_mix(theme->background, theme->fair, 150), 2 * CHAIN_PX,
                    y + 2, TIME_PX * time_ns / listing->most_ns, LINE_PX - 4);
        canvas_write(canvas, time, (struct text_placing){2 * CHAIN_PX + TIME_PX - 2, middle_y, 1});
    }
    canvas_write(
        canvas, line,
        (struct text_placing){listing->text_x - 10, middle_y, 1, .colour = theme->faint_text});
    canvas_write(canvas, cell_text(table, row, "instruction"),
                 (struct text_placing){listing->text_x, middle_y, 0,
                                       listing->ports_x - listing->text_x, TEXT_FIXED});
    canvas_write(canvas, cell_text(table, row, "ports"),
                 (struct text_placing){listing->ports_x, middle_y, .colour = theme->faint_text});
    struct target target = target_of_row(table, row);
    canvas_add_area(canvas, (struct plot){canvas->left, y, canvas->width_px, LINE_PX}, tip,
                    (struct target){.file = target.file, target.line});
}

static void paint_assembly(struct figure *figure, struct canvas *canvas)
{
    const struct table *table = &figure->tables[INSTRUCTIONS];
    struct listing listing = {table, 1, 2 * CHAIN_PX + TIME_PX + NUMBER_PX + 4};
    size_t letters = 0, port_letters = 0, count = table_row_count(table);
    for (size_t row = 0; row < count; row++) {
        listing.most_ns = MAX(listing.most_ns, real_of(table_cell(table, row, "self_s")));
        letters = MAX(letters, strlen(cell_text(table, row, "instruction")));
        port_letters = MAX(port_letters, strlen(cell_text(table, row, "ports")));
    }
    listing.ports_x = listing.text_x + (int)CLAMP(letters, 20, MOST_LETTERS) * LETTER_TENTHS / 10 +
                      FIGURE_MARGIN_PX;
    canvas->content_width_px = listing.ports_x + (int)MIN(port_letters, 200) * LETTER_TENTHS / 10;
    canvas->content_height_px = FIGURE_LINE_PX + 4 + (int)count * LINE_PX;
    for (size_t row = 0; row < count; row++) {
        if (canvas_shows(canvas, FIGURE_LINE_PX + 4 + (int)row * LINE_PX - 2 * LINE_PX,
                         5 * LINE_PX))
            paint_instruction(&listing, row, canvas, FIGURE_LINE_PX + 4 + (int)row * LINE_PX);
    }
    double middle_y = canvas->top + FIGURE_LINE_PX / 2.0 + 2;
    colour_fill(canvas->cr, canvas->theme->background, canvas->left, canvas->top, canvas->width_px,
                FIGURE_LINE_PX + 4);
    canvas_write(
        canvas, "Time",
        (struct text_placing){2 * CHAIN_PX + TIME_PX - 2, middle_y, 1, .style = TEXT_STRONG});
    canvas_write(canvas, "Line",
                 (struct text_placing){listing.text_x - 10, middle_y, 1, .style = TEXT_STRONG});
    canvas_write(canvas, "Critical chain",
                 (struct text_placing){listing.text_x + 10, middle_y, .style = TEXT_STRONG,
                                       canvas->theme->poor});
    colour_fill(canvas->cr, canvas->theme->poor, listing.text_x, middle_y - 7, CHAIN_PX, 14);
    canvas_write(canvas, "Ports",
                 (struct text_placing){listing.ports_x, middle_y, .style = TEXT_STRONG});
    if (!count)
        canvas_paragraph(canvas, FIGURE_MARGIN_PX, 2 * FIGURE_LINE_PX,
                         "Instructions are kept only for the hottest functions.", TEXT_NORMAL,
                         canvas->theme->faint_text);
}

const struct figure_kind loop_figure = {"loop",
                                        "The loop's figures and advice",
                                        {ASK_LOOP},
                                        {"loop", "instructions", "pressure", "advice"},
                                        paint_loop};
const struct figure_kind assembly_figure = {
    "assembly", "The loop's instructions", {ASK_LOOP}, {"loop", "instructions"}, paint_assembly};
