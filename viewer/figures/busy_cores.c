/* For how long each number of threads was busy at once. */
#include "analysis/units.h"
#include "viewer/figures/figure.h"

enum {
    AXIS_PX = 64,
    MOST_BARS = 128,
    WIDEST_BAR_PX = 110,
    LABEL_PITCH_PX = 56,
    GRID_LINES = 6,
};

static void paint_axes(struct canvas *canvas, struct plot plot, double most_ns)
{
    double step_ns = (double)units_round_step_ns(most_ns / GRID_LINES);
    for (int line = 0; line * step_ns <= most_ns; line++) {
        int y = plot.y + plot.height - (int)(plot.height * line * step_ns / most_ns);
        g_autofree char *time = words_of_amount(VALUE_TIME, line * step_ns);
        colour_fill(canvas->cr, canvas->theme->grid, plot.x, y, plot.width, 1);
        canvas_write(canvas, time,
                     (struct text_placing){plot.x - 6, y, 1, .colour = canvas->theme->faint_text});
    }
    canvas_write(canvas, "Threads that are busy at once",
                 (struct text_placing){plot.x + plot.width / 2.0,
                                       plot.y + plot.height + 1.5 * FIGURE_LINE_PX, 0.5,
                                       .colour = canvas->theme->faint_text});
}

static void paint(struct figure *figure, struct canvas *canvas)
{
    const struct table *table = figure->tables;
    int64_t most_cores = 0;
    for (size_t row = 0; row < table_row_count(table); row++)
        most_cores = MAX(most_cores, MIN(table_cell(table, row, "cores").number, INT32_MAX));
    int64_t each = most_cores / MOST_BARS + 1, count = most_cores / each + 1;
    double times_ns[MOST_BARS + 1] = {0}, most_ns = 1;
    for (size_t row = 0; row < table_row_count(table); row++) {
        struct value cores = table_cell(table, row, "cores");
        double *time_ns = &times_ns[CLAMP(cores.number, 0, most_cores) / each];
        *time_ns += cores.type ? real_of(table_cell(table, row, "time_s")) : 0;
        most_ns = MAX(most_ns, *time_ns);
    }
    struct plot plot = {FIGURE_MARGIN_PX + AXIS_PX, 2 * FIGURE_MARGIN_PX, 0,
                        MAX(canvas->height_px - 3 * FIGURE_MARGIN_PX - 2 * FIGURE_LINE_PX, 1)};
    plot.width =
        (int)MIN(canvas->width_px - plot.x - FIGURE_MARGIN_PX, MAX(count, 3) * WIDEST_BAR_PX);
    paint_axes(canvas, plot, most_ns);
    for (int64_t bar = 0, free_x = 0; bar < count; bar++) {
        int x = plot.x + (int)(plot.width * bar / count),
            width = plot.x + (int)(plot.width * (bar + 1) / count) - x;
        int height = times_ns[bar] > 0 ? MAX((int)(plot.height * times_ns[bar] / most_ns), 1) : 0,
            gap = width / 8;
        g_autofree char *cores = g_strdup_printf(each > 1 ? "%d–%d" : "%d", (int)(bar * each),
                                                 (int)MIN(bar * each + each - 1, most_cores));
        g_autofree char *time = words_of_amount(VALUE_TIME, times_ns[bar]),
                        *tip = g_strdup_printf("%s busy for %s", cores, time);
        colour_fill(canvas->cr, canvas->theme->good, x + gap, plot.y + plot.height - height,
                    width - 2 * gap, height);
        canvas_add_area(canvas, (struct plot){x, plot.y, width, plot.height}, tip,
                        (struct target){0});
        if (x < free_x)
            continue;
        canvas_write(canvas, cores,
                     (struct text_placing){x + width / 2.0,
                                           plot.y + plot.height + FIGURE_LINE_PX / 2.0 + 2, 0.5});
        free_x = x + text_width_px(text_shared(), TEXT_NORMAL, cores) + LABEL_PITCH_PX / 3;
    }
}

const struct figure_kind busy_cores_figure = {
    "cores", "Busy cores", {ASK_TABLE, .name = "busy_cores"}, {"page"}, paint};
