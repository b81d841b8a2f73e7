#include "analysis/views/bins.h"
#include "analysis/views/cfg_parts.h"
#include "analysis/views/statistics.h"

struct view_table *table_draft_begin(struct cfg_line *line)
{
    const struct view_axis axis = {.maximum = 1, .delta = 1, .is_fitted = true};
    struct view_table *table = g_new(struct view_table, 1);
    *table =
        (struct view_table){"",   line->number, statistic_find("Time"),
                            axis, axis,         .limits = {-DBL_MAX, DBL_MAX, -DBL_MAX, DBL_MAX}};
    g_ptr_array_add(line->view->tables, table);
    return table;
}

static bool read_limits(struct view_table *table, struct cfg_line *line)
{
    struct view_parameter list;
    if (!cfg_list(line, &list))
        return false;
    memcpy(table->limits, list.values,
           MIN(list.count, G_N_ELEMENTS(table->limits)) * sizeof *table->limits);
    return true;
}

static bool read_rows(struct view_table *table, struct cfg_line *line)
{
    if (same_word(line->rest, "All"))
        return true;
    double *rows = cfg_allocate(line, strlen(line->rest) / 2 + 1, sizeof *rows);
    table->rows = (struct view_parameter){rows};
    for (int row = 0; line->rest[strspn(line->rest, " ,")]; rows[table->rows.count++] = row) {
        if (!cfg_whole(line, 0, INT_MAX, &row))
            return false;
    }
    return true;
}

static bool read_axis(struct view_axis *axis, const char *key, struct cfg_line *line)
{
    if (same_word(key, "ControlWindow"))
        return cfg_window(line, line->view->windows->len, &axis->window);
    if (same_word(key, "Minimum"))
        return cfg_last_number(line, &axis->minimum);
    if (same_word(key, "Maximum"))
        return cfg_last_number(line, &axis->maximum);
    if (same_word(key, "Delta"))
        return cfg_last_number(line, &axis->delta);
    if (same_word(key, "ComputeYScale"))
        return cfg_flag(line, &axis->is_fitted);
    if (same_word(key, "ComputeYScaleZero"))
        return cfg_flag(line, &axis->fit_keeps_zero);
    if (same_word(key, "UseFixedDelta"))
        return cfg_flag(line, &axis->fit_keeps_delta);
    int count = (int)axis->bin_count;
    if (same_word(key, "NumColumns") && !cfg_whole(line, 1, MAX_BINS, &count))
        return false;
    axis->bin_count = (uint32_t)count;
    return true;
}

bool table_draft_read(struct view_table *table, struct cfg_line *line)
{
    static const char *const ranges[] = {"Alltrace", "Allwindow", "Region", NULL};
    const char *key = line->key + strlen("Analyzer2D.");
    int range;
    if (line->key[strlen("Analyzer")] == '3')
        return read_axis(&table->planes, key, line);
    if (g_ascii_strncasecmp(key, "3D_", strlen("3D_")) == 0)
        return read_axis(&table->planes, key + strlen("3D_"), line);
    if (same_word(key, "Name"))
        table->name = cfg_keep(line, line->rest);
    if (same_word(key, "Statistic") && !(table->statistic = statistic_find(line->rest)))
        return CFG_FAIL(line, "there is no statistic '%.60s'", line->rest);
    if (same_word(key, "DataWindow"))
        return cfg_window(line, line->view->windows->len, &table->data);
    if (same_word(key, "HideCols"))
        return cfg_flag(line, &table->hides_empty_columns);
    if (same_word(key, "Parameters"))
        return read_limits(table, line);
    if (same_word(key, "Objects"))
        return read_rows(table, line);
    if (same_word(key, "AnalysisLimits")) {
        bool is_read = cfg_choice(line, ranges, &range);
        table->covers_window_only = range == 1;
        return is_read;
    }
    return read_axis(&table->columns, key, line);
}

static bool finish_axis(struct view_axis *axis, const struct cfg_line *start)
{
    if (axis->fit_keeps_delta)
        axis->bin_count = 0;
    if (!axis->window || (axis->is_fitted && !axis->fit_keeps_delta))
        return true;
    if (!axis->bin_count && axis->delta <= 0)
        return CFG_FAIL(start, "the table's Delta must be above 0");
    struct bins bins;
    return axis->is_fitted || bins_divide(&bins, axis) ||
           CFG_FAIL(start, "the table's Minimum, Maximum and Delta make more than %d bins",
                    MAX_BINS);
}

bool table_draft_finish(struct view_table *table, const struct cfg_line *last)
{
    struct cfg_line start = *last;
    start.number = table->line;
    const struct view_window *control = table->columns.window, *planes = table->planes.window;
    if (!control)
        return CFG_FAIL(&start, "the table has no Analyzer2D.ControlWindow");
    table->data = table->data ? table->data : control;
    if (level_is_hardware(table->data->level) != level_is_hardware(control->level) ||
        (planes && level_is_hardware(planes->level) != level_is_hardware(control->level)))
        return CFG_FAIL(&start, "the table mixes windows of processes and of hardware");
    return finish_axis(&table->columns, &start) && finish_axis(&table->planes, &start);
}
