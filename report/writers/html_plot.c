/* Lines and points on two axes, as SVG. */
#include "analysis/words.h"
#include "report/writers/html.h"

#include <math.h>

enum {
    WIDTH_PX = 440,
    HEIGHT_PX = 260,
    MOST_TICKS = 7,
};

struct axis {
    const struct column *column;
    bool is_log;
    double low; /* these three are powers of two if it is logarithmic */
    double high;
    double step;
};

static double on_axis(const struct axis *axis, struct value value)
{
    return axis->is_log ? log2(fmax(real_of(value), 0x1p-40)) : real_of(value);
}

static struct axis axis_of(const struct block *block, enum plot_column column)
{
    struct axis axis = {&block->table.columns[column], block->is_log[column - PLOT_X], INFINITY,
                        -INFINITY};
    for (size_t row = 0; row < table_row_count(&block->table); row++) {
        double at = on_axis(&axis, table_row(&block->table, row)[column]);
        axis.low = fmin(axis.low, axis.is_log ? floor(at) : 0);
        axis.high = fmax(axis.high, at);
    }
    axis.step = axis.is_log ? 1 : 0.25;
    while (axis.high - axis.low > MOST_TICKS * axis.step)
        axis.step *= 2;
    axis.high = axis.low + axis.step * fmax(ceil((axis.high - axis.low) / axis.step - 1e-9), 1);
    return axis;
}

static double part_of(const struct axis *axis, struct value value)
{
    return (on_axis(axis, value) - axis->low) / (axis->high - axis->low);
}

static void write_axis(const struct axis *axis, bool is_up, FILE *out)
{
    int count = (int)lround((axis->high - axis->low) / axis->step);
    for (int tick = 0; tick <= count; tick++) {
        double at = axis->low + tick * axis->step, part = (double)tick / count;
        g_autofree char *label = axis->column->type == VALUE_RATIO
                                     ? g_strdup_printf("%.0f%%", 100 * at)
                                     : words_of_amount(VALUE_REAL, axis->is_log ? exp2(at) : at);
        if (is_up)
            html_put(
                out,
                "<path class=grid d=\"M0 %.1fh%d\"/><text x=-8 y=%.1f text-anchor=end>%s</text>",
                HEIGHT_PX * (1 - part), WIDTH_PX, HEIGHT_PX * (1 - part), label);
        else
            html_put(out, "<path class=grid d=\"M%.1f 0v%d\"/><text x=%.1f y=%d>%s</text>",
                     WIDTH_PX * part, HEIGHT_PX, WIDTH_PX * part, HEIGHT_PX + 14, label);
    }
    if (is_up)
        html_put(out, "<text transform=\"rotate(-90)\" x=%d y=-58>%s</text>\n", -HEIGHT_PX / 2,
                 axis->column->name);
    else
        html_put(out, "<text x=%d y=%d>%s</text>\n", WIDTH_PX / 2, HEIGHT_PX + 34,
                 axis->column->name);
}

static void write_series(const struct table *table, size_t first, size_t end,
                         const struct axis *axes, uint32_t colour, FILE *out)
{
    g_autoptr(GString) points = g_string_new(NULL);
    const char *name = table_row(table, first)[PLOT_NAME].text;
    CLEANUP(table_release) struct table words = {0};
    for (size_t row = first; row < end; row++) {
        const struct value *values = table_row(table, row);
        double x = WIDTH_PX * part_of(&axes[0], values[PLOT_X]),
               y = HEIGHT_PX * (1 - part_of(&axes[1], values[PLOT_Y]));
        bool is_alone = end == first + 1;
        g_string_append_printf(points, "%.1f,%.1f ", x, y);
        html_put(out,
                 "<circle cx=%.1f cy=%.1f r=%d fill=#%06x><title>%s: %s at %s</title></circle>", x,
                 y, is_alone ? 8 : 3, colour, name, kept_words(&words, values[PLOT_Y]),
                 kept_words(&words, values[PLOT_X]));
        if (is_alone)
            fprintf(out, "<text class=on-point x=%.1f y=%.1f>%.*s</text>", x, y,
                    (int)strspn(name, "0123456789"), name);
    }
    html_put(out, "<polyline points=\"%s\" stroke=\"#%06x\"/>\n", points->str, colour);
}

/* Lines take turns. Points are all dark, and go by their numbers. */
static uint32_t colour_of_series(const struct table *table, size_t first, size_t *turn)
{
    static const uint32_t colours[] = {0x1c71d8, 0xc64600, 0x2a8a57, 0x8a4fb5,
                                       0xb8860b, 0x2f7f86, 0x9c3f62, 0x656d76};
    return plot_series_end(table, first) == first + 1 ? 0x1b2430
                                                      : colours[(*turn)++ % G_N_ELEMENTS(colours)];
}

void html_write_plot(const struct block *block, FILE *out)
{
    const struct table *table = &block->table;
    struct axis axes[] = {axis_of(block, PLOT_X), axis_of(block, PLOT_Y)};
    fprintf(out, "<svg viewBox=\"-70 -12 %d %d\" role=img>", WIDTH_PX + 96, HEIGHT_PX + 58);
    write_axis(&axes[0], false, out);
    write_axis(&axes[1], true, out);
    for (size_t first = 0, end, turn = 0; first < table_row_count(table); first = end) {
        end = plot_series_end(table, first);
        write_series(table, first, end, axes, colour_of_series(table, first, &turn), out);
    }
    fputs("</svg><p class=legend>", out);
    for (size_t first = 0, turn = 0; first < table_row_count(table);
         first = plot_series_end(table, first))
        html_put(out, "<span><i style=\"background:#%06x\"></i>%s</span> ",
                 colour_of_series(table, first, &turn), table_row(table, first)[PLOT_NAME].text);
    fputs("</p>\n", out);
}
