#include "analysis/table/page.h"

struct sorting {
    const struct table *table;
    size_t column;
    bool descends;
};

/* Unknown values come last either way, and texts after numbers. */
static int compare_rows(const void *left, const void *right, void *data)
{
    const struct sorting *by = data;
    struct value one = ((const struct value *)left)[by->column];
    struct value other = ((const struct value *)right)[by->column];
    if (!one.type || !other.type || (one.type == VALUE_TEXT) != (other.type == VALUE_TEXT))
        return compare_keys((int64_t[][2]){{!one.type, !other.type},
                                           {one.type == VALUE_TEXT, other.type == VALUE_TEXT}},
                            2);
    int order = one.type == VALUE_TEXT
                    ? g_ascii_strcasecmp(one.text, other.text)
                    : (real_of(one) > real_of(other)) - (real_of(one) < real_of(other));
    return by->descends ? -order : order;
}

static int compare_numbered_rows(const void *left, const void *right, void *data)
{
    const struct table *table = ((const struct sorting *)data)->table;
    return compare_rows(table_row(table, *(const uint32_t *)left),
                        table_row(table, *(const uint32_t *)right), data);
}

static struct sorting sorting_of(const struct sorted_table *sorted)
{
    const struct table *table = &sorted->table;
    return (struct sorting){
        table, sorted->column ? table_find_column(table, sorted->column) : table->column_count,
        sorted->descends};
}

void sorted_table_take(struct table *batch, void *data)
{
    struct sorted_table *sorted = data;
    struct table *table = &sorted->table;
    sorted->whole_count += table_row_count(batch);
    table_append_copy(table, batch);
    table->text_decimals = batch->text_decimals;
    if (table_row_count(table) <= (batch->has_later_rows ? 2 : 1) * (size_t)MOST_SORTED_ROWS)
        return;
    struct sorting by = sorting_of(sorted);
    if (by.column < table->column_count && table_depth_column(table) == table->column_count)
        table_sort_rows(table, compare_rows, &by);
    table->values.count = MOST_SORTED_ROWS * table->column_count;
}

struct listing {
    struct sorting by;
    size_t depth_column;
    const char *closed;
    double least_share;
    GArray *rows;
};

static int64_t depth_of(const struct listing *listing, size_t row)
{
    const struct table *table = listing->by.table;
    return row >= table_row_count(table) ? -1
           : listing->depth_column < table->column_count
               ? table_row(table, row)[listing->depth_column].number
               : 0;
}

/* The rows from `first` on that are as deep as it is, each with its branch. */
static void list_siblings(struct listing *listing, size_t first)
{
    const struct table *table = listing->by.table;
    g_autoptr(GArray) siblings = g_array_new(false, false, sizeof(uint32_t));
    int64_t depth = depth_of(listing, first);
    for (uint32_t row = (uint32_t)first; depth_of(listing, row) >= MAX(depth, 0); row++) {
        if (depth_of(listing, row) == depth &&
            (!listing->least_share ||
             real_of(table_cell(table, row, "share")) >= listing->least_share))
            g_array_append_val(siblings, row);
    }
    if (listing->by.column < table->column_count)
        g_array_sort_with_data(siblings, compare_numbered_rows, &listing->by);
    for (guint index = 0; index < siblings->len; index++) {
        uint32_t row = g_array_index(siblings, uint32_t, index);
        g_array_append_val(listing->rows, row);
        if (depth_of(listing, row + 1) <= depth)
            continue;
        g_autofree char *path =
            g_strconcat("\n", text_or(table_cell(table, row, "path"), ""), "\n", NULL);
        if (!listing->closed || !strstr(listing->closed, path))
            list_siblings(listing, row + 1);
    }
}

GArray *sorted_table_rows(const struct sorted_table *sorted, const char *closed, double least_share)
{
    struct listing listing = {sorting_of(sorted), table_depth_column(&sorted->table), closed,
                              least_share, g_array_new(false, false, sizeof(uint32_t))};
    list_siblings(&listing, 0);
    return listing.rows;
}
