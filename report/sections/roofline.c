/* The hot loops' rates against the machine's measured peaks. */
#include "analysis/table/reshape.h"
#include "report/sections/sections.h"

#include <math.h>

enum {
    MOST_POINTS = 12,
};

static void add_roof(struct table *plot, const char *name, const double *xs, const double *ys)
{
    for (int end = 0; end < 2; end++)
        TABLE_ADD_ROW(plot, table_keep_text(plot, name), value_real(xs[end]), value_real(ys[end]));
}

static double greatest_of(const struct table *table, const char *column)
{
    double greatest = 0;
    for (size_t row = 0; row < table_row_count(table); row++)
        greatest = fmax(greatest, real_of(table_cell(table, row, column)));
    return greatest;
}

/* Each roof ends where it meets the highest of the other kind. */
static void add_roofs(struct table *plot, const struct table *peaks, double left, double right)
{
    double top_gflops = greatest_of(peaks, "gflops"), top_rate = greatest_of(peaks, "gbytes_per_s");
    for (size_t row = 0; top_gflops > 0 && top_rate > 0 && row < table_row_count(peaks); row++) {
        double gflops = real_of(table_cell(peaks, row, "gflops")),
               rate = real_of(table_cell(peaks, row, "gbytes_per_s"));
        left = gflops > 0 ? fmin(left, gflops / top_rate / 2) : left;
        right = rate > 0 ? fmax(right, 2 * top_gflops / rate) : right;
    }
    for (size_t row = 0; top_gflops > 0 && top_rate > 0 && row < table_row_count(peaks); row++) {
        double gflops = real_of(table_cell(peaks, row, "gflops")),
               rate = real_of(table_cell(peaks, row, "gbytes_per_s"));
        g_autofree char *name =
            g_strdup_printf("%s: %.1f %s", text_or(table_cell(peaks, row, "name"), ""),
                            fmax(gflops, rate), gflops > 0 ? "GFLOP/s" : "GB/s");
        if (gflops > 0)
            add_roof(plot, name, (double[]){gflops / top_rate, right}, (double[]){gflops, gflops});
        else if (rate > 0)
            add_roof(plot, name, (double[]){left, top_gflops / rate},
                     (double[]){left * rate, top_gflops});
    }
}

void add_roofline(struct report *report, const struct part *part)
{

    const struct table *loops = subject_table(&report->run, "roofline");
    if (!section_can_show(report, "roofline", loops))
        return;
    struct block *block = NULL;
    double left = INFINITY, right = 0;
    size_t count = 0, most = part->most_rows ? part->most_rows : MOST_POINTS;
    for (size_t row = 0; row < table_row_count(loops) && count < most; row++) {
        double intensity = real_of(table_cell(loops, row, "intensity")),
               gflops = real_of(table_cell(loops, row, "gflops"));
        if (intensity <= 0 || gflops <= 0)
            continue;
        if (!block) {
            block = section_add_block(report, part, BLOCK_PLOT, "Roofline",
                                      "A loop far below the roofs above it has room to gain.");
            block_name_axes(block, (struct column){"Flops for each byte", VALUE_REAL},
                            (struct column){"GFLOP/s", VALUE_REAL});
            block->is_log[0] = block->is_log[1] = true;
        }
        struct value line = table_cell(loops, row, "first_line");
        g_autoptr(GString) name = g_string_new(NULL);
        g_string_printf(name, "%zu. %s", ++count, text_or(table_cell(loops, row, "function"), "?"));
        if (line.type)
            g_string_append_printf(name, ", line %.0f", real_of(line));
        table_add_copy(&block->table, (struct value[]){value_text(name->str), value_real(intensity),
                                                       value_real(gflops)});
        left = fmin(left, intensity / 2);
        right = fmax(right, intensity * 2);
    }
    if (block)
        add_roofs(&block->table, subject_table(&report->run, "peaks"), left, right);
}
