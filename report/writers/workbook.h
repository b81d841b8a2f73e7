/* What the parts of the workbook share. */
#pragma once

#include "report/document.h"

#include <xlsxwriter.h>

enum {
    HEADER_ROW = 3, /* after a sheet's title, its description, and what was left out */
};

struct workbook {
    lxw_workbook *book;
    lxw_format *title;
    lxw_format *heading;
    lxw_format *header;
    lxw_format *note;
    lxw_format *warning;
    lxw_format *prose;
    lxw_format *code;
    lxw_format *link;
    lxw_format *of_type[VALUE_MIXED + 1];
};

/* Of a block whose first `row_count` rows lie under HEADER_ROW. It does nothing if the block has no
 * chart. */
void sheet_add_chart(const struct workbook *workbook, lxw_worksheet *sheet,
                     const struct block *block, size_t row_count);

/* Where a table's column lies in its sheet. */
lxw_col_t workbook_column(const struct table *table, size_t column);
