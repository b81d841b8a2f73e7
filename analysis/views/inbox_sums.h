/* Sums up messages where a recording keeps them, which is with their receivers. That spares a table
 * of messages the sorting that reading them in Paraver's order takes. */
#pragma once

#include "analysis/views/row_sums.h"

/* False for a table that needs that order, or the time at which a send ends. */
bool inbox_sums_serve(const struct windows *windows, const struct view_table *table);

/* A cell's plane is the receiver and its column the sender, both at the table's level. */
void inbox_sums_add(struct row_sums *sums, const struct windows *windows,
                    const struct table_plan *plan, uint32_t rank);
