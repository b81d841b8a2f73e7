#include "analysis/picture/heat.h"
#include "report/sections/sections.h"

#include <math.h>

enum {
    MOST_CELLS_ACROSS = 128,
};

void add_matrix(struct report *report, const struct part *part)
{
    if (!subject_metric(&report->run, "summary", "messages").number)
        return;
    bool counts_bytes = subject_metric(&report->run, "summary", "message_bytes").number;
    CLEANUP(heat_release) struct heat heat;
    heat_of_messages(&heat, report->run.timeline, report->run.selection, counts_bytes,
                     MOST_CELLS_ACROSS);
    size_t side = table_row_count(&heat.rows);
    double each =
        table_row(&heat.rows, 0)[AXIS_HIGH].real - table_row(&heat.rows, 0)[AXIS_LOW].real;
    g_autoptr(GString) text = g_string_new(counts_bytes ? "Bytes" : "Messages");
    g_string_append(text, " from point to point, to 7 digits: senders from the top, receivers from "
                          "the left.");
    if (each > 1)
        g_string_append_printf(text, " Each cell sums up %.0f senders and as many receivers.",
                               each);
    struct table *table =
        &section_add_block(report, part, BLOCK_MATRIX, "Communication matrix", text->str)->table;
    enum value_type type = counts_bytes ? VALUE_BYTES : VALUE_COUNT;
    table_add_column(table, (struct column){"Sender", VALUE_TEXT});
    for (size_t at = 0; at < side; at++) {
        const char *label = table_row(&heat.columns, at)[AXIS_LABEL].text;
        table_add_column(table, (struct column){table_keep_text(table, label).text, type});
    }
    for (size_t row = 0; row < side; row++) {
        table_add(table, table_keep_text(table, table_row(&heat.rows, row)[AXIS_LABEL].text));
        for (const float *cell = heat.cells + row * side; cell < heat.cells + (row + 1) * side;
             cell++)
            table_add(table, value_if(*cell > 0, type, llroundf(*cell)));
    }
}
