/* Finds the columns and the rows of two tables that belong together. */
#pragma once

#include "analysis/table/table.h"

enum side {
    BEFORE,
    AFTER,
    SIDES,
};

#define ABSENT SIZE_MAX

/* Of a column or a row, on each side. One may be ABSENT. */
struct pair {
    size_t at[SIDES];
};

typedef VECTOR(struct pair) PairVector;

/* Each list has the first table's order, and then what only the second has. */
struct pairing {
    const struct table *tables[SIDES];
    PairVector keys;
    PairVector measures; /* the other columns */
    PairVector rows;
};

/* Columns go by their names, and rows by their keys. Those that repeat go by their order.
 * `pairing` starts zeroed but for its tables. */
void pairing_find(struct pairing *pairing);
void pairing_release(struct pairing *pairing);

const struct column *pairing_column(const struct pairing *pairing, struct pair column);

/* Unknown where the side lacks the row or the column. */
struct value pairing_value(const struct pairing *pairing, enum side side, struct pair row,
                           struct pair column);
