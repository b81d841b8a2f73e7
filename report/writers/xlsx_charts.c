/* A sheet's chart takes its numbers and its names from the sheet's cells. */
#include "report/writers/workbook.h"

enum {
    MOST_BARS = 15,
    FIRST_ROW = HEADER_ROW + 1,
};

static lxw_chart *bar_chart(const struct workbook *workbook, const char *sheet,
                            const struct block *block, size_t row_count)
{
    const struct table *table = &block->table;
    size_t bars = table_find_column(table, block->bars);
    if (bars == table->column_count)
        return NULL;
    lxw_col_t values = workbook_column(table, bars),
              labels = workbook_column(
                  table, table->columns->type == VALUE_ID ? 0 : table_label_column(table));
    lxw_row_t last = HEADER_ROW + (lxw_row_t)MIN(row_count, MOST_BARS);
    lxw_chart *chart = workbook_add_chart(workbook->book, LXW_CHART_BAR);
    lxw_chart_series *series = chart_add_series(chart, NULL, NULL);
    chart_series_set_categories(series, sheet, FIRST_ROW, labels, last, labels);
    chart_series_set_values(series, sheet, FIRST_ROW, values, last, values);
    chart_series_set_fill(series, &(lxw_chart_fill){.color = 0x3584c6});
    chart_axis_set_reverse(chart->y_axis);
    chart_axis_set_min(chart->x_axis, 0);
    chart_axis_set_name_range(chart->x_axis, sheet, HEADER_ROW, values);
    chart_axis_set_num_format(chart->x_axis,
                              table->columns[bars].type == VALUE_RATIO ? "0%" : "General");
    chart_legend_set_position(chart, LXW_CHART_LEGEND_NONE);
    return chart;
}

static lxw_chart *scatter_chart(const struct workbook *workbook, const char *sheet,
                                const struct block *block)
{
    lxw_chart *chart = workbook_add_chart(workbook->book, LXW_CHART_SCATTER_STRAIGHT_WITH_MARKERS);
    for (size_t first = 0, end; first < table_row_count(&block->table); first = end) {
        end = plot_series_end(&block->table, first);
        lxw_row_t top = FIRST_ROW + (lxw_row_t)first, bottom = HEADER_ROW + (lxw_row_t)end;
        lxw_chart_series *series = chart_add_series(chart, NULL, NULL);
        chart_series_set_name_range(series, sheet, top, PLOT_NAME);
        chart_series_set_categories(series, sheet, top, PLOT_X, bottom, PLOT_X);
        chart_series_set_values(series, sheet, top, PLOT_Y, bottom, PLOT_Y);
    }
    lxw_chart_axis *axes[] = {chart->x_axis, chart->y_axis};
    for (int at = 0; at < 2; at++) {
        chart_axis_set_name_range(axes[at], sheet, HEADER_ROW, (lxw_col_t)(PLOT_X + at));
        chart_axis_set_label_position(axes[at], LXW_CHART_AXIS_LABEL_POSITION_LOW);
        if (block->table.columns[PLOT_X + at].type == VALUE_RATIO)
            chart_axis_set_num_format(axes[at], "0%");
        if (block->is_log[at])
            chart_axis_set_log_base(axes[at], 2);
    }
    return chart;
}

void sheet_add_chart(const struct workbook *workbook, lxw_worksheet *sheet,
                     const struct block *block, size_t row_count)
{
    lxw_col_t width = workbook_column(&block->table, block->table.column_count);
    if (block->kind == BLOCK_MATRIX) {
        lxw_conditional_format shades = {
            .type = LXW_CONDITIONAL_2_COLOR_SCALE, .min_color = 0xe6f0fa, .max_color = 0x5b9bd5};
        worksheet_conditional_format_range(sheet, FIRST_ROW, 1, HEADER_ROW + (lxw_row_t)row_count,
                                           width - 1, &shades);
    }
    lxw_chart *chart = block->kind == BLOCK_PLOT ? scatter_chart(workbook, sheet->name, block)
                       : block->bars ? bar_chart(workbook, sheet->name, block, row_count)
                                     : NULL;
    if (!chart)
        return;
    chart_title_set_name_range(chart, sheet->name, 0, 0);
    /* Under a short table it is in view, and beside a long one. */
    bool is_short = row_count <= MOST_BARS;
    worksheet_insert_chart_opt(sheet, is_short ? FIRST_ROW + (lxw_row_t)row_count + 1 : FIRST_ROW,
                               is_short ? 0 : width + 1, chart,
                               &(lxw_chart_options){.x_scale = 1.6, .y_scale = 1.4});
}
