#include "analysis/views/layout.h"

enum {
    TEXT_DECIMALS = 2,
};

/* Over the rows that have the cell. */
struct summary {
    double count;
    double total;
    double mean;
    double squared_deviations;
    double greatest;
    double least; /* apart from 0 */
};

static const char *const summary_names[] = {"Total",   "Average", "Maximum",
                                            "Minimum", "StDev",   "Avg/Max"};

static bool check_size(const struct histogram *histogram, const struct view *view,
                       size_t column_count, size_t plane_count, GError **error)
{
    double cell_count = (double)column_count * (double)plane_count *
                        (double)(histogram->objects.count + G_N_ELEMENTS(summary_names));
    return (column_count <= MAX_SHOWN_COLUMNS && cell_count <= MAX_SHOWN_CELLS) ||
           view_fail(view, histogram->plan.table->line, error,
                     "the table would have %zu columns and %.0f cells, where the limits are %d and "
                     "%d; %s",
                     column_count, cell_count, MAX_SHOWN_COLUMNS, MAX_SHOWN_CELLS,
                     histogram->plan.table->statistic->points
                         ? "choose fewer ranks, or the table 'messages'"
                         : "choose fewer ranks or wider bins, or set Analyzer2D.HideCols");
}

bool layout_check_bins(const struct histogram *histogram, const struct view *view, GError **error)
{
    return histogram->plan.table->hides_empty_columns ||
           check_size(histogram, view, histogram->plan.columns.count, 1, error);
}

static int compare_numbers(const void *left, const void *right)
{
    uint32_t first = *(const uint32_t *)left, second = *(const uint32_t *)right;
    return (first > second) - (first < second);
}

static ObjectVector sorted_keys(const struct int_map *map)
{
    ObjectVector keys = {0};
    for (const struct int_map_entry *entry = NULL; (entry = int_map_next(map, entry));)
        *VECTOR_ADD(keys) = (uint32_t)int_map_key(entry);
    if (keys.count)
        qsort(keys.items, keys.count, sizeof *keys.items, compare_numbers);
    return keys;
}

static void list_planes_and_bins(struct layout *layout)
{
    const struct histogram *histogram = layout->histogram;
    bool hides = histogram->plan.table->hides_empty_columns;
    CLEANUP(int_map_release) struct int_map planes = {0};
    CLEANUP(int_map_release) struct int_map bins = {0};
    if (histogram->plan.planes.count == 1)
        int_map_get(&planes, 0);
    for (size_t row = 0; row < histogram->objects.count; row++) {
        for (size_t index = 0; index < histogram->rows[row].count; index++) {
            const struct filled_cell *cell = &histogram->rows[row].cells[index];
            int_map_get(&planes, cell->plane);
            if (hides && cell->value != 0 && !isnan(cell->value))
                int_map_get(&bins, cell->column);
        }
    }
    layout->planes = sorted_keys(&planes);
    layout->bins = sorted_keys(&bins);
    for (uint32_t bin = 0; !hides && bin < histogram->plan.columns.count; bin++)
        *VECTOR_ADD(layout->bins) = bin;
}

static void add_column(struct layout *layout, GHashTable *taken, size_t place, const char *name,
                       struct column column)
{
    /* JSON needs each name to be another. */
    unsigned repeats = GPOINTER_TO_UINT(g_hash_table_lookup(taken, name)) + 1;
    g_hash_table_insert(taken, g_strdup(name), GUINT_TO_POINTER(repeats));
    g_autofree char *unique = repeats > 1 ? g_strdup_printf("%s #%u", name, repeats) : NULL;
    column.name = g_string_chunk_insert(layout->texts, unique ? unique : name);
    layout->columns[place] = column;
}

bool layout_init(struct layout *layout, const struct histogram *histogram,
                 const struct windows *windows, GError **error)
{
    const struct table_plan *plan = &histogram->plan;
    const struct view_window *control = plan->table->columns.window;
    *layout = (struct layout){histogram, windows, .heading_count = 1 + (plan->planes.count > 1),
                              .texts = g_string_chunk_new(4096)};
    list_planes_and_bins(layout);
    if (!check_size(histogram, windows->view, layout->bins.count, layout->planes.count, error))
        return false;
    g_autoptr(GHashTable) taken = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    layout->columns = g_new(struct column, layout->heading_count + layout->bins.count);
    add_column(layout, taken, 0, "object",
               (struct column){NULL, VALUE_TEXT, "A row of the window, or a summary of them"});
    if (layout->heading_count > 1)
        add_column(layout, taken, 1, "plane",
                   (struct column){NULL, VALUE_TEXT, "A bin of the third window"});
    for (size_t index = 0; index < layout->bins.count; index++) {
        uint32_t bin = layout->bins.items[index];
        g_autofree char *label = plan->table->statistic->points
                                     ? objects_name(&windows->objects, control->level, bin)
                                     : bins_label(&plan->columns, bin, windows, control);
        add_column(layout, taken, layout->heading_count + index, label,
                   (struct column){NULL, VALUE_REAL, plan->table->statistic->name});
    }
    return true;
}

/* Whole numbers are far quicker to write, and most cells are 0. */
static struct value number_value(double number)
{
    return !isfinite(number) ? (struct value){VALUE_UNKNOWN}
           : number == 0     ? value_number(VALUE_COUNT, 0)
                             : (struct value){VALUE_REAL, .real = number};
}

static void summary_add(struct summary *summary, double value)
{
    double step = value - summary->mean;
    summary->greatest = summary->count++ ? MAX(summary->greatest, value) : value;
    summary->least =
        value != 0 && (summary->least == 0 || value < summary->least) ? value : summary->least;
    summary->total += value;
    summary->mean += step / summary->count;
    summary->squared_deviations += step * (value - summary->mean);
}

static double summary_value(const struct summary *summary, size_t which)
{
    double mean = summary->total / summary->count;
    return (double[]){summary->total,
                      mean,
                      summary->greatest,
                      summary->least,
                      sqrt(summary->squared_deviations / summary->count),
                      mean / summary->greatest}[which];
}

struct block {
    const struct layout *layout;
    struct table *table;
    uint32_t plane;
    struct value plane_label;
    struct summary *summaries;
    struct value empty;
};

static void begin_row(const struct block *block, struct value name)
{
    table_offer_rows(block->table);
    table_add(block->table, name);
    if (block->layout->heading_count > 1)
        table_add(block->table, block->plane_label);
}

/* `*next` is the row's first cell of this plane, and then of the next. */
static void add_row(const struct block *block, size_t index, size_t *next)
{
    const struct layout *layout = block->layout;
    const struct histogram *histogram = layout->histogram;
    const struct histogram_row *row = &histogram->rows[index];
    g_autofree char *name =
        objects_name(&layout->windows->objects, histogram->plan.table->columns.window->level,
                     histogram->objects.items[index]);
    begin_row(block, table_keep_text(block->table, name));
    size_t place = 0;
    for (; *next < row->count && row->cells[*next].plane == block->plane; ++*next) {
        const struct filled_cell *cell = &row->cells[*next];
        for (; place < layout->bins.count && layout->bins.items[place] < cell->column; place++)
            table_add(block->table, block->empty);
        if (place == layout->bins.count || layout->bins.items[place] != cell->column)
            continue;
        table_add(block->table, number_value(cell->value));
        if (isfinite(cell->value))
            summary_add(&block->summaries[place], cell->value);
        place++;
    }
    for (; place < layout->bins.count; place++)
        table_add(block->table, block->empty);
}

static void add_summaries(const struct block *block)
{
    for (size_t which = 0; which < G_N_ELEMENTS(summary_names); which++) {
        begin_row(block, value_text(summary_names[which]));
        for (size_t place = 0; place < block->layout->bins.count; place++) {
            const struct summary *summary = &block->summaries[place];
            table_add(block->table, summary->count > 0 ? number_value(summary_value(summary, which))
                                    : which            ? (struct value){VALUE_UNKNOWN}
                                                       : block->empty);
        }
    }
}

void layout_fill(const struct layout *layout, struct table *table)
{
    const struct histogram *histogram = layout->histogram;
    const struct table_plan *plan = &histogram->plan;
    table->columns = layout->columns;
    table->column_count = layout->heading_count + layout->bins.count;
    table->text_decimals = TEXT_DECIMALS;
    g_autofree size_t *next_cells = g_new0(size_t, histogram->objects.count);
    for (size_t index = 0; index < layout->planes.count; index++) {
        g_autofree struct summary *summaries = g_new0(struct summary, layout->bins.count);
        struct block block = {layout, table, layout->planes.items[index], .summaries = summaries,
                              number_value(plan->table->statistic->is_amount ? 0 : NAN)};
        if (layout->heading_count > 1) {
            g_autofree char *label =
                bins_label(&plan->planes, block.plane, layout->windows, plan->table->planes.window);
            block.plane_label = table_keep_text(table, label);
        }
        for (size_t row = 0; row < histogram->objects.count; row++)
            add_row(&block, row, &next_cells[row]);
        add_summaries(&block);
    }
}

void layout_release(struct layout *layout)
{
    g_free(layout->planes.items);
    g_free(layout->bins.items);
    g_free(layout->columns);
    if (layout->texts)
        g_string_chunk_free(layout->texts);
}
