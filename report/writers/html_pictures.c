/* The page's timeline, matrix and flame graph. */
#include "analysis/picture/call_colours.h"
#include "analysis/words.h"
#include "report/writers/html.h"

#include <math.h>

enum {
    MATRIX_PX = 512,
    WIDEST_CELL_PX = 84,
    TALLEST_CELL_PX = 44,
    MOST_NUMBERED = 8,
    MOST_LABELS = 8,
    LABEL_PX = 96,
    FRAME_PX = 20,
    LOGARITHMIC_SPREAD = 1000,
};

static void write_ticks(const struct table *ticks, const char *name, const char *side, FILE *out)
{
    html_put(out, "<div class=%s>", name);
    for (size_t row = 0; row < table_row_count(ticks); row++)
        html_put(out, "<span style=\"%s:%.2f%%\">%s</span>", side,
                 100 * table_row(ticks, row)[1].real, table_row(ticks, row)[0].text);
    fputs("</div>", out);
}

void html_write_timeline(const struct block *block, FILE *out)
{
    const struct picture *picture = &block->picture;
    size_t size_bytes;
    const guchar *png = g_bytes_get_data(picture->png, &size_bytes);
    g_autofree char *encoded = g_base64_encode(png, size_bytes);
    fputs("<div class=timeline>", out);
    write_ticks(&picture->ticks[1], "down", "top", out);
    fprintf(out,
            "<img alt=\"The ranks' calls over time\" height=%u src=\"data:image/png;base64,%s\">",
            picture->height_px, encoded);
    write_ticks(&picture->ticks[0], "along", "left", out);
    fputs("</div>\n<p class=legend>", out);
    for (size_t row = 0; row < table_row_count(&block->table); row++)
        html_put(out, "<span><i style=\"background:#%06x\"></i>%s</span> ",
                 (unsigned)table_row(&block->table, row)[1].number,
                 table_row(&block->table, row)[0].text);
    fputs("</p>\n", out);
}

#define PALEST 0xcfe3f5
#define DARKEST 0x0b3a75

static void write_scale(double least, double greatest, enum value_type type, FILE *out)
{
    g_autofree char *low = words_of_amount(type, least), *high = words_of_amount(type, greatest);
    html_put(
        out,
        "<p class=legend>%s <i class=ramp style=\"background:linear-gradient(90deg,#%06x,#%06x)\">"
        "</i>%s%s</p>\n",
        low, PALEST, DARKEST, high, greatest > LOGARITHMIC_SPREAD * least ? ", logarithmic" : "");
}

void html_write_matrix(const struct block *block, FILE *out)
{
    const struct table *table = &block->table;
    size_t side = table_row_count(table);
    double least = INFINITY, greatest = 0;
    for (size_t at = 0; at < table->values.count; at++) {
        double amount = real_of(table->values.items[at]);
        least = amount > 0 ? fmin(least, amount) : least;
        greatest = fmax(greatest, amount);
    }
    double height = fmin(TALLEST_CELL_PX, floor((double)MATRIX_PX / (double)side)),
           width = side <= MOST_NUMBERED ? WIDEST_CELL_PX : height;
    fprintf(out,
            "<svg class=matrix width=%.0f viewBox=\"%d -24 %.0f %.0f\" role=img>"
            "<rect width=%.0f height=%.0f fill=\"#f4f6f8\"/>\n",
            width * (double)side + 2 * LABEL_PX, -LABEL_PX, width * (double)side + 2 * LABEL_PX,
            height * (double)side + 28, width * (double)side, height * (double)side);
    for (size_t row = 0; row < side; row++) {
        const struct value *values = table_row(table, row);
        double y = height * (double)row;
        int first_length = (int)strspn(values->text, "0123456789");
        if (row % ((side - 1) / MOST_LABELS + 1) == 0)
            fprintf(out,
                    "<text x=-8 y=%.1f text-anchor=end>%.*s</text><text x=%.1f y=-12>%.*s</text>\n",
                    y + height / 2, first_length, values->text, width * ((double)row + 0.5),
                    first_length, values->text);
        for (size_t column = 0; column < side; column++) {
            double amount = real_of(values[1 + column]), x = width * (double)column;
            if (amount <= 0)
                continue;
            double part = greatest == least ? 1
                          : greatest > LOGARITHMIC_SPREAD * least
                              ? log(amount / least) / log(greatest / least)
                              : (amount - least) / (greatest - least);
            uint32_t colour = colour_mix(PALEST, DARKEST, (uint32_t)(256 * part));
            g_autofree char *words = words_of_value(values[1 + column]);
            html_put(
                out,
                "<rect x=%.0f y=%.0f width=%.0f height=%.0f fill=#%06x><title>From %s to %s: %s"
                "</title></rect>\n",
                x, y, width - (width > 8), height - (height > 8), colour, values->text,
                table->columns[1 + column].name, words);
            if (side <= MOST_NUMBERED)
                html_put(out, "<text x=%.1f y=%.1f style=\"fill:#%06x\">%s</text>", x + width / 2,
                         y + height / 2, colour_readable_on(colour), words);
        }
    }
    fputs("</svg>\n", out);
    if (least < greatest)
        write_scale(least, greatest, table->columns[1].type, out);
}

void html_write_flame(const struct block *block, FILE *out)
{
    const struct table *tree = &block->table;
    size_t count = table_row_count(tree), depth_count = 0;
    for (size_t row = 0; row < count; row++)
        depth_count = MAX(depth_count, 1 + (size_t)table_cell(tree, row, "depth").number);
    g_autofree double *lefts = g_new0(double, depth_count + 1);
    CLEANUP(table_release) struct table words = {0};
    fprintf(out, "<div class=flame style=\"height:%zupx\">\n", depth_count * FRAME_PX);
    for (size_t row = 0; row < count; row++) {
        size_t depth = (size_t)table_cell(tree, row, "depth").number;
        const char *name = table_cell(tree, row, "function").text;
        struct value share = table_cell(tree, row, "share");
        uint32_t colour = (uint32_t)table_cell(tree, row, "colour").number;
        lefts[depth + 1] = lefts[depth];
        html_put(out,
                 "<div style=\"top:%zupx;left:%.4f%%;width:%.4f%%;background:#%06x;color:#%06x\" "
                 "title=\"%s&#10;%s of all; %s on the CPU, %s of it its own\">%s</div>\n",
                 depth * FRAME_PX, 100 * lefts[depth], 100 * share.real, colour,
                 colour_readable_on(colour), name, kept_words(&words, share),
                 kept_words(&words, table_cell(tree, row, "total_s")),
                 kept_words(&words, table_cell(tree, row, "self_s")), name);
        lefts[depth] += share.real;
    }
    fputs("</div>\n", out);
}
