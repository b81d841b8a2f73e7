#include "analysis/table/batches.h"

void table_write_batch(struct table *table, void *sink)
{
    const struct table_sink *to = sink;
    to->writer->write(table, to->out);
}

static void measure_batch(struct table *table, void *sink)
{
    if (((const struct table_sink *)sink)->writer->write == table_write_text)
        table_measure_text(table);
}

bool table_fill_in_batches(struct table *table, struct table_sink *sink, table_filler fill,
                           void *data, GError **error)
{
    table->batch_data = sink;
    if (sink->waits_for_success || sink->writer->write == table_write_text) {
        table->take_batch = measure_batch;
        if (!fill(table, data, error))
            return false;
        if (!table->has_earlier_rows)
            return true;
        measure_batch(table, sink);
        table->values.count = 0;
        table->has_earlier_rows = false;
    }
    table->take_batch = table_write_batch;
    return fill(table, data, error);
}
