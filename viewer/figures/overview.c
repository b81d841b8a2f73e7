/* The efficiency tree and the ranked findings. */
#include "viewer/figures/figure.h"

enum {
    FACTOR_PX = 34,
    INDENT_PX = 18,
    VALUE_PX = 58,
    GAUGE_PX = 8,
    NUMBER_PX = 24,
    CARD_GAP_PX = 10,
};

/* POP takes 80% as the line below which a factor is worth work. */
static uint32_t colour_of_efficiency(const struct theme *theme, double efficiency)
{
    return efficiency >= 0.8 ? theme->good : efficiency >= 0.6 ? theme->fair : theme->poor;
}

static int paint_title(struct canvas *canvas, const char *title)
{
    canvas_write(canvas, title,
                 (struct text_placing){FIGURE_MARGIN_PX, FIGURE_MARGIN_PX + FIGURE_LINE_PX / 2.0,
                                       .style = TEXT_LARGE});
    return FIGURE_MARGIN_PX + FIGURE_LINE_PX + CARD_GAP_PX;
}

static void paint_efficiency(struct figure *figure, struct canvas *canvas)
{
    const struct table *table = figure->tables;
    int y = paint_title(canvas, "Efficiency"), right = canvas->width_px - FIGURE_MARGIN_PX,
        first_y = y;
    for (size_t row = 0; row < table_row_count(table); row++) {
        struct value value = table_cell(table, row, "value");
        if (!value.type)
            continue;
        int depth = (int)CLAMP(table_cell(table, row, "depth").number, 0, 8),
            x = FIGURE_MARGIN_PX + depth * INDENT_PX;
        bool is_factor = value.type == VALUE_RATIO;
        int height_px = is_factor ? FACTOR_PX : FIGURE_LINE_PX - 2;
        uint32_t colour = is_factor ? canvas->theme->text : canvas->theme->faint_text;
        enum text_style style = is_factor && !depth ? TEXT_STRONG : TEXT_NORMAL;
        g_autofree char *name = words_of_name(cell_text(table, row, "metric")),
                        *words = words_of_value(value);
        canvas_write(canvas, name,
                     (struct text_placing){x, y + 9, 0, right - x - VALUE_PX, style, colour});
        canvas_write(canvas, words, (struct text_placing){right, y + 9, 1, 0, style, colour});
        if (is_factor)
            canvas_gauge(canvas, (struct plot){x, y + 19, right - x, GAUGE_PX}, value.real,
                         colour_of_efficiency(canvas->theme, value.real));
        for (int level = 0; level < depth; level++)
            colour_fill(canvas->cr, canvas->theme->grid, FIGURE_MARGIN_PX + level * INDENT_PX + 4,
                        y - 3, 2, height_px);
        canvas_add_area(canvas, (struct plot){x - 4, y - 2, right - x + 8, height_px},
                        cell_text(table, row, "meaning"), (struct target){0});
        y += height_px;
    }
    canvas_paragraph(canvas, FIGURE_MARGIN_PX, y,
                     y > first_y ? "" : "This trace does not say which time is useful.",
                     TEXT_NORMAL, canvas->theme->faint_text);
}

static char *words_of_whereabouts(const struct table *table, size_t row)
{
    g_autofree char *from = words_of_value(table_cell(table, row, "from_s")),
                    *to = words_of_value(table_cell(table, row, "to_s"));
    g_autofree char *rank = words_of_value(table_cell(table, row, "rank"));
    const char *site = cell_text(table, row, "site");
    return g_strdup_printf("%s%s%s%s%s%s to %s  →", site, *site ? " · " : "", *rank ? "rank " : "",
                           rank, *rank ? " · " : "", from, to);
}

static int paint_finding(const struct table *table, size_t row, struct canvas *canvas, int top)
{
    const struct theme *theme = canvas->theme;
    int x = FIGURE_MARGIN_PX + NUMBER_PX + CARD_GAP_PX, right = canvas->width_px - FIGURE_MARGIN_PX;
    double middle_y = top + NUMBER_PX / 2.0, share = real_of(table_cell(table, row, "share"));
    g_autofree char *number = g_strdup_printf("%zu", row + 1),
                    *name = words_of_name(cell_text(table, row, "finding"));
    g_autofree char *saving = words_of_value(table_cell(table, row, "saving_s")),
                    *whereabouts = words_of_whereabouts(table, row);
    g_autofree char *gain = g_strdup_printf("up to %s (%.0f%%) to gain", saving, 100 * share);
    g_autofree char *evidence = g_strconcat(cell_text(table, row, "evidence"), ".", NULL);
    uint32_t colour = share >= 0.2 ? theme->poor : theme->fair;
    colour_round(canvas->cr, colour, FIGURE_MARGIN_PX, top, NUMBER_PX, NUMBER_PX, NUMBER_PX / 2.0);
    canvas_write(canvas, number,
                 (struct text_placing){FIGURE_MARGIN_PX + NUMBER_PX / 2.0, middle_y, 0.5, 0,
                                       TEXT_STRONG, colour_readable_on(colour)});
    canvas_write(canvas, name, (struct text_placing){x, middle_y, .style = TEXT_STRONG});
    canvas_write(canvas, gain, (struct text_placing){right, middle_y, 1, .style = TEXT_STRONG});
    int y = canvas_paragraph(canvas, x, top + NUMBER_PX - 2, evidence, TEXT_NORMAL, theme->text);
    y = canvas_paragraph(canvas, x, y - 3, cell_text(table, row, "advice"), TEXT_NORMAL,
                         theme->faint_text);
    y = canvas_paragraph(canvas, x, y - 3, whereabouts, TEXT_NORMAL, theme->accent);
    struct target target = target_of_row(table, row);
    target.has_time = true;
    target.from_ns = table_cell(table, row, "from_s").number;
    target.to_ns = table_cell(table, row, "to_s").number;
    canvas_add_area(canvas, (struct plot){FIGURE_MARGIN_PX / 2, top - 4, right, y - top + 6},
                    "Go to its time, rank and source line", target);
    return y + CARD_GAP_PX;
}

static void paint_findings(struct figure *figure, struct canvas *canvas)
{
    int y = paint_title(canvas, "What to fix");
    for (size_t row = 0; row < table_row_count(figure->tables); row++)
        y = paint_finding(figure->tables, row, canvas, y);
    if (!table_row_count(figure->tables))
        canvas_paragraph(canvas, FIGURE_MARGIN_PX, y,
                         "Nothing was found that would save 5% of the run.", TEXT_NORMAL,
                         canvas->theme->faint_text);
}

const struct figure_kind efficiency_figure = {"efficiency_tree",
                                              "Efficiency tree",
                                              {ASK_TABLE, .name = "efficiency"},
                                              {"page"},
                                              paint_efficiency};
const struct figure_kind findings_figure = {"finding_list",
                                            "Findings",
                                            {ASK_TABLE, .name = "findings", .count = 50},
                                            {"page"},
                                            paint_findings};
