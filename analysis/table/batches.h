/* Writes a table that is too long to hold, batch by batch. */
#pragma once

#include "analysis/table/writers.h"

struct table_sink {
    const struct table_writer *writer;
    FILE *out;
    bool waits_for_success; /* no row is written before all have been made */
};

/* A `take_batch`, whose data is a sink. */
void table_write_batch(struct table *table, void *sink);

typedef bool (*table_filler)(struct table *table, void *data, GError **error);

/* Writes all batches but the last, which stays in `table`. A long table is made twice if the sink
 * waits, or if it is text, whose widths must be known first. */
MUST_USE bool table_fill_in_batches(struct table *table, struct table_sink *sink, table_filler fill,
                                    void *data, GError **error);
