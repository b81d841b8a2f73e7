/* Adds up one row of a table, over one share of its range. */
#pragma once

#include "analysis/views/bins.h"
#include "analysis/views/statistics.h"

struct table_plan {
    const struct view_table *table;
    struct span range;
    struct bins columns;
    struct bins planes;
};

/* The run's last instant counts too, since a receive may end there. */
static inline bool plan_holds(const struct table_plan *plan, const struct windows *windows,
                              int64_t time_ns)
{
    return time_ns >= plan->range.from_ns &&
           time_ns <= plan->range.to_ns - (plan->range.to_ns < windows->duration_ns);
}

/* Starts zeroed. It has only the cells that are not empty. */
struct row_sums {
    struct int_map places; /* by key, one more than the place in `cells` */
    VECTOR(struct sums) cells;
    int64_t outside_ns; /* with a control value that is not 0 and has no column */
};

/* Adds the cell if it is new. */
HOT_INLINE size_t row_sums_place(struct row_sums *row, uint64_t key)
{
    struct int_map_entry *place = int_map_get(&row->places, key);
    if (UNLIKELY(!place->first)) {
        *VECTOR_ADD(row->cells) = sums_new(key);
        place->first = (int64_t)row->cells.count;
    }
    return (size_t)place->first - 1;
}

HOT_INLINE struct sums *row_sums_cell(struct row_sums *row, uint64_t key)
{
    size_t place = row_sums_place(row, key);
    return &row->cells.items[place];
}

/* A piece counts, whole, for the share in which it begins. */
void row_sums_add_pieces(struct row_sums *row, struct window_worker *worker,
                         const struct table_plan *plan, uint32_t object, struct span share);
void row_sums_add_messages(struct row_sums *row, struct window_worker *worker,
                           const struct table_plan *plan, uint32_t object);
void row_sums_add_message(struct row_sums *row, uint32_t plane, uint32_t column,
                          int64_t size_bytes);
void row_sums_release(struct row_sums *row);
