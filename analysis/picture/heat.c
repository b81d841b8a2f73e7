#include "analysis/picture/heat.h"

#include "analysis/picture/arrangement.h"
#include "analysis/profile/rank_totals.h"
#include "analysis/units.h"

#include <math.h>

enum {
    MOST_LISTED_PLANES = 1000,
};

/* So that a plane's sum cannot overflow. */
static const double heaviest_cell = 1e10;

static const struct column axis_columns[] = {
    {"label", VALUE_TEXT}, {"low", VALUE_REAL}, {"high", VALUE_REAL}};

static void heat_init(struct heat *heat)
{
    *heat = (struct heat){TABLE_OF(axis_columns), TABLE_OF(axis_columns), TABLE_OF(axis_columns)};
}

/* Takes over the labels, of which the last may be NULL. */
static void add_entry(struct table *axis, char *first, char *last, double low, double high)
{
    g_autofree char *label = g_strconcat(first, last ? "–" : NULL, last, NULL);
    TABLE_ADD_ROW(axis, table_keep_text(axis, label), value_real(low), value_real(high));
    g_free(first);
    g_free(last);
}

void heat_of_messages(struct heat *heat, const struct timeline *timeline,
                      const struct selection *selection, bool counts_bytes, uint32_t room)
{
    heat_init(heat);
    uint32_t first = selection_row(selection, timeline, 0).rank;
    uint32_t end = selection_row(selection, timeline, selection->rows->len - 1).rank + 1;
    uint32_t each = (end - first - 1) / room + 1, side = (end - first - 1) / each + 1;
    for (uint32_t low = first; low < end; low += each) {
        uint32_t high = MIN(low + each, end);
        for (struct table *axis = &heat->rows; axis;
             axis = axis == &heat->rows ? &heat->columns : NULL)
            add_entry(axis, g_strdup_printf("%u", low),
                      high > low + 1 ? g_strdup_printf("%u", high - 1) : NULL, low, high);
    }
    g_autofree double *sums = g_new0(double, (size_t)side *side);
    for (struct rank_totals rank = {timeline, selection, TOTALS_SENDS}; rank_totals_next(&rank);) {
        for (const struct int_map_entry *sum = NULL;
             (sum = int_map_next(&rank.totals.by_receiver, sum));) {
            if (int_map_key(sum) - first < end - first && rank.rank - first < end - first)
                sums[(rank.rank - first) / each * side + (int_map_key(sum) - first) / each] +=
                    (double)(counts_bytes ? sum->second : sum->first);
        }
    }
    heat->cells = g_new(float, (size_t)side *side);
    for (size_t cell = 0; cell < (size_t)side * side; cell++)
        heat->cells[cell] = (float)sums[cell];
}

static double bin_edge(const struct bins *bins, uint32_t bin)
{
    return bin < bins->count ? bins->minimum + bin * bins->delta
                             : nextafter(bins->maximum, INFINITY);
}

static size_t list_planes(struct heat *heat, const struct layout *layout, const char *wanted)
{
    const struct histogram *histogram = layout->histogram;
    const struct table_plan *plan = &histogram->plan;
    CLEANUP(int_map_release) struct int_map weights = {0};
    for (size_t row = 0; row < histogram->objects.count; row++) {
        for (size_t at = 0; at < histogram->rows[row].count; at++)
            int_map_get(&weights, histogram->rows[row].cells[at].plane)->first +=
                1 + llround(fmin(fabs(histogram->rows[row].cells[at].value), heaviest_cell));
    }
    size_t chosen = 0;
    int64_t most = 0;
    for (size_t at = 0;
         plan->table->planes.window && at < MIN(layout->planes.count, MOST_LISTED_PLANES); at++) {
        uint32_t plane = layout->planes.items[at];
        add_entry(&heat->planes,
                  bins_label(&plan->planes, plane, layout->windows, &plan->table->planes), NULL,
                  bin_edge(&plan->planes, plane), bin_edge(&plan->planes, plane + 1));
        int64_t weight = g_strcmp0(table_row(&heat->planes, at)->text, wanted)
                             ? int_map_get(&weights, plane)->first
                             : INT64_MAX;
        chosen = weight > most ? at : chosen;
        most = MAX(most, weight);
    }
    return chosen;
}

static void list_objects(struct table *axis, const struct layout *layout,
                         const ObjectVector *objects, size_t each)
{
    enum view_level level = layout->histogram->plan.table->columns.window->level;
    for (size_t at = 0; at < objects->count; at += each) {
        uint32_t last = objects->items[MIN(at + each, objects->count) - 1];
        add_entry(axis, objects_name(&layout->windows->objects, level, objects->items[at]),
                  each > 1 ? g_strdup("…") : NULL, objects->items[at], last + 1);
    }
}

/* A range of amounts goes by its low end, since an axis has no room for both. */
static void list_bins(struct table *axis, const struct layout *layout, size_t each)
{
    const struct table_plan *plan = &layout->histogram->plan;
    const ObjectVector *bins = &layout->bins;
    for (size_t at = 0; at < bins->count; at += each) {
        char *label =
            bins_label(&plan->columns, bins->items[at], layout->windows, &plan->table->columns);
        char *dots = *label == '[' ? strstr(label, "..") : NULL;
        if (dots) {
            *dots = '\0';
            memmove(label, label + 1, (size_t)(dots - label));
        }
        add_entry(axis, label, each > 1 && !dots ? g_strdup("…") : NULL,
                  bin_edge(&plan->columns, bins->items[at]),
                  bin_edge(&plan->columns, bins->items[MIN(at + each, bins->count) - 1] + 1));
    }
}

size_t heat_of_layout(struct heat *heat, const struct layout *layout, const char *plane,
                      uint32_t room)
{
    const struct histogram *histogram = layout->histogram;
    const struct table_plan *plan = &histogram->plan;
    const ObjectVector *bins = &layout->bins;
    size_t rows_each = histogram->objects.count / (room + 1) + 1,
           bins_each = bins->count / (room + 1) + 1;
    heat_init(heat);
    list_objects(&heat->rows, layout, &histogram->objects, rows_each);
    if (plan->table->statistic->points)
        list_objects(&heat->columns, layout, bins, bins_each);
    else
        list_bins(&heat->columns, layout, bins_each);
    size_t chosen = list_planes(heat, layout, plane), width = table_row_count(&heat->columns);
    heat->cells = g_new0(float, table_row_count(&heat->rows) * width + 1);
    for (size_t row = 0; layout->planes.count && row < histogram->objects.count; row++) {
        for (size_t at = 0, place = 0; at < histogram->rows[row].count; at++) {
            const struct filled_cell *cell = &histogram->rows[row].cells[at];
            if (cell->plane != layout->planes.items[chosen])
                continue;
            while (place < bins->count && bins->items[place] < cell->column)
                place++;
            float *own = &heat->cells[row / rows_each * width + place / bins_each];
            if (place < bins->count && bins->items[place] == cell->column &&
                fabs(cell->value) > fabsf(*own))
                *own = (float)CLAMP(cell->value, -FLT_MAX, FLT_MAX);
        }
    }
    return chosen;
}

void heat_release(struct heat *heat)
{
    table_release(&heat->rows);
    table_release(&heat->columns);
    table_release(&heat->planes);
    g_free(heat->cells);
}

void heat_label_decades(struct heat *heat, const struct timeline *timeline)
{
    for (size_t at = 0; at < table_row_count(&heat->rows); at++) {
        struct value *entry = heat->rows.values.items + at * heat->rows.column_count;
        g_autofree char *first = row_label(timeline, (uint32_t)entry[AXIS_LOW].real);
        g_autofree char *label =
            g_strconcat(first, entry[AXIS_HIGH].real > entry[AXIS_LOW].real + 1 ? "…" : "", NULL);
        entry[AXIS_LABEL] = table_keep_text(&heat->rows, label);
    }
    for (size_t at = 0; at < table_row_count(&heat->columns); at++) {
        struct value *entry = heat->columns.values.items + at * heat->columns.column_count;
        int64_t low_ns = llround(pow(10, fmin(entry[AXIS_LOW].real, 18)));
        g_autofree char *label =
            units_format_time(low_ns, units_round_step_ns((double)low_ns / 50), low_ns);
        entry[AXIS_LABEL] = table_keep_text(&heat->columns, label);
    }
}
