/* A first sheet with the report's words and links, and then a sheet for each table. */
#include "analysis/table/page.h"
#include "analysis/words.h"
#include "report/writers/workbook.h"
#include "report/writers/writers.h"

#include <glib/gstdio.h>
#include <math.h>

enum {
    NAME_CHARACTERS = 26,    /* Excel allows 31, and a number may follow */
    CELL_CHARACTERS = 16000, /* Excel allows 32,767, and counts some twice */
    WIDEST_COLUMN = 60,
    NUMBER_COLUMN = 14,
    MEASURED_ROWS = 100,
    PICTURE_PX = 1100,
};

#define LEAST_ROUNDED 0.01
#define HEX_DIGITS G_CSET_DIGITS "abcdefABCDEF"

const bool can_write_xlsx = true;

static lxw_format *add_format(lxw_workbook *book, double size, bool is_bold, lxw_color_t colour)
{
    lxw_format *format = workbook_add_format(book);
    format_set_font_size(format, size);
    format_set_font_color(format, colour);
    if (is_bold)
        format_set_bold(format);
    return format;
}

static void add_formats(struct workbook *workbook)
{
    static const char *const patterns[VALUE_MIXED + 1] = {[VALUE_ID] = "0",
                                                          [VALUE_COUNT] = "#,##0",
                                                          [VALUE_BYTES] = "#,##0\" B\"",
                                                          [VALUE_TIME] = "#,##0.000000\" s\"",
                                                          [VALUE_RATIO] = "0.0%",
                                                          [VALUE_REAL] = "#,##0.000"};
    lxw_workbook *book = workbook->book;
    workbook->title = add_format(book, 15, true, 0x24292f);
    workbook->heading = add_format(book, 12, true, 0x24292f);
    workbook->note = add_format(book, 10, false, 0x656d76);
    workbook->warning = add_format(book, 11, true, 0xc64600);
    workbook->link = add_format(book, 11, false, 0x1c71d8);
    workbook->header = add_format(book, 11, true, 0x24292f);
    format_set_bg_color(workbook->header, 0xe4e7eb);
    format_set_align(workbook->header, LXW_ALIGN_CENTER);
    workbook->prose = workbook_add_format(book);
    format_set_text_wrap(workbook->prose);
    format_set_indent(workbook->prose, 1);
    workbook->code = add_format(book, 10, false, 0x24292f);
    format_set_font_name(workbook->code, "Courier New");
    for (int type = 0; type <= VALUE_MIXED; type++) {
        if (patterns[type])
            format_set_num_format(workbook->of_type[type] = workbook_add_format(book),
                                  patterns[type]);
    }
}

/* A workbook reads `_x0041_` as a letter, and XML has no U+FFFE or U+FFFF. */
static char *escaped_for_cell(const char *text)
{
    GString *escaped = g_string_new(NULL);
    for (const char *next = text; *next; next++) {
        bool is_escape =
            g_str_has_prefix(next, "_x") && strspn(next + 2, HEX_DIGITS) == 4 && next[6] == '_';
        g_string_append_len(escaped, is_escape ? "_x005F_" : next, is_escape ? -1 : 1);
    }
    g_string_replace(escaped, "\uFFFE", "\uFFFD", 0);
    g_string_replace(escaped, "\uFFFF", "\uFFFD", 0);
    return g_string_free(escaped, false);
}

/* As a string it is never a formula. */
static void write_words(lxw_worksheet *sheet, lxw_row_t row, lxw_col_t column, const char *text,
                        lxw_format *format)
{
    g_autofree char *escaped = escaped_for_cell(text);
    if (g_utf8_strlen(escaped, -1) > CELL_CHARACTERS)
        *g_utf8_offset_to_pointer(escaped, CELL_CHARACTERS) = '\0';
    if (*escaped)
        worksheet_write_string(sheet, row, column, escaped, format);
}

static void write_value(const struct workbook *workbook, lxw_worksheet *sheet, lxw_row_t row,
                        lxw_col_t column, struct value value, lxw_format *of_text)
{
    double number = real_of(value) / (value.type == VALUE_TIME ? 1e9 : 1);
    if (value.type == VALUE_TEXT)
        write_words(sheet, row, column, value.text, of_text);
    else if (value.type && isfinite(number))
        worksheet_write_number(sheet, row, column, number,
                               value.type == VALUE_REAL && fabs(number) < LEAST_ROUNDED
                                   ? NULL
                                   : workbook->of_type[value.type]);
}

static bool is_left_out(const struct column *column)
{
    return column->use == COLUMN_PATH && column->type != VALUE_TEXT;
}

lxw_col_t workbook_column(const struct table *table, size_t column)
{
    lxw_col_t place = 0;
    for (size_t at = 0; at < column; at++)
        place += !is_left_out(&table->columns[at]);
    return place;
}

static char *header_of(const struct column *column)
{
    g_autofree char *title = column_title(column);
    bool needs_bytes =
        column->type == VALUE_BYTES && column->help && !strstr(column->name, "bytes");
    return g_strconcat(title,
                       column->type == VALUE_TIME ? " (s)"
                       : needs_bytes              ? " (bytes)"
                                                  : "",
                       NULL);
}

/* Returns the row after it. */
static lxw_row_t write_table(const struct workbook *workbook, lxw_worksheet *sheet, lxw_row_t top,
                             const struct table *table, size_t row_count, lxw_format *of_text)
{
    for (size_t row = 0; row <= row_count; row++) {
        lxw_col_t place = 0;
        for (size_t at = 0; at < table->column_count; at++) {
            if (is_left_out(&table->columns[at]))
                continue;
            g_autofree char *header = row ? NULL : header_of(&table->columns[at]);
            write_value(workbook, sheet, top + (lxw_row_t)row, place++,
                        row ? table_row(table, row - 1)[at] : value_text(header),
                        row ? of_text : workbook->header);
        }
    }
    return top + 1 + (lxw_row_t)row_count;
}

static void size_columns(lxw_worksheet *sheet, const struct table *table, size_t row_count)
{
    for (size_t at = 0; at < table->column_count; at++) {
        g_autofree char *header = header_of(&table->columns[at]);
        size_t width =
            MAX(strlen(header) + 4, table->columns[at].type == VALUE_ID ? 0 : NUMBER_COLUMN);
        for (size_t row = 0; row < MIN(row_count, MEASURED_ROWS); row++) {
            struct value value = table_row(table, row)[at];
            double digits = log10(fmax(fabs(real_of(value)), 1));
            width = MAX(width, value.type == VALUE_TEXT   ? strlen(value.text) + 2
                               : value.type == VALUE_REAL ? 0
                                                          : (size_t)(digits * 4 / 3) + 5);
        }
        lxw_col_t place = workbook_column(table, at);
        if (!is_left_out(&table->columns[at]))
            worksheet_set_column(sheet, place, place, (double)MIN(width, WIDEST_COLUMN), NULL);
    }
}

/* Its name has none of the signs that Excel forbids, or that a reference would have to quote. */
static lxw_worksheet *add_sheet(const struct workbook *workbook, const char *title)
{
    g_autofree char *plain = g_strndup(title, NAME_CHARACTERS);
    g_strstrip(g_strcanon(plain, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS, ' '));
    const char *stem = *plain && g_ascii_strcasecmp(plain, "History") != 0 ? plain : "Table";
    for (int number = 1;; number++) {
        g_autofree char *name =
            number > 1 ? g_strdup_printf("%s %d", stem, number) : g_strdup(stem);
        if (workbook_validate_sheet_name(workbook->book, name) == LXW_ERROR_SHEETNAME_ALREADY_USED)
            continue;
        lxw_worksheet *sheet = workbook_add_worksheet(workbook->book, name);
        worksheet_set_landscape(sheet);
        worksheet_fit_to_pages(sheet, 1, 0);
        return sheet;
    }
}

static void write_listing(const struct workbook *workbook, lxw_worksheet *sheet,
                          const struct block *block)
{
    const struct table *table = &block->table;
    size_t count = block_shown_rows(block, SIZE_MAX);
    write_table(workbook, sheet, HEADER_ROW, table, count, workbook->prose);
    size_columns(sheet, table, count);
    worksheet_freeze_panes(sheet, HEADER_ROW + 1, 0);
    if (block->kind == BLOCK_TABLE && !block->is_by_columns)
        worksheet_autofilter(sheet, HEADER_ROW, 0, HEADER_ROW + (lxw_row_t)count,
                             workbook_column(table, table->column_count) - 1);
    sheet_add_chart(workbook, sheet, block, count);
}

static void write_timeline(const struct workbook *workbook, lxw_worksheet *sheet,
                           const struct block *block)
{
    const struct picture *picture = &block->picture;
    size_t size_bytes;
    const unsigned char *png = g_bytes_get_data(picture->png, &size_bytes);
    worksheet_set_column(sheet, 0, 0, 3, NULL);
    worksheet_set_column(sheet, 1, 1, 24, NULL);
    worksheet_insert_image_buffer_opt(
        sheet, HEADER_ROW, 2, png, size_bytes,
        &(lxw_image_options){.x_scale = (double)PICTURE_PX / picture->width_px, .y_scale = 1});
    for (size_t row = 0; row < table_row_count(&block->table); row++) {
        lxw_format *swatch = workbook_add_format(workbook->book);
        format_set_bg_color(swatch, (lxw_color_t)table_row(&block->table, row)[1].number);
        worksheet_write_blank(sheet, HEADER_ROW + (lxw_row_t)row, 0, swatch);
        write_words(sheet, HEADER_ROW + (lxw_row_t)row, 1, table_row(&block->table, row)->text,
                    NULL);
    }
}

static void write_loop(const struct workbook *workbook, lxw_worksheet *sheet,
                       const struct block *block)
{
    lxw_row_t row = 1;
    g_auto(GStrv) notes = g_strsplit(block->text, "\n", -1);
    for (char **note = notes; *note; note++)
        write_words(sheet, row++, 0, *note, NULL);
    for (size_t at = 0; at < table_row_count(&block->table); at++, row++) {
        const struct value *advice = table_row(&block->table, at);
        write_value(workbook, sheet, row, 0, advice[0], NULL);
        write_value(workbook, sheet, row, 2, advice[1], workbook->prose);
    }
    const struct table *listings[] = {&block->source, &block->assembly};
    for (size_t at = 0; at < G_N_ELEMENTS(listings); at++) {
        if (table_row_count(listings[at]))
            row = write_table(workbook, sheet, row + 1, listings[at], table_row_count(listings[at]),
                              workbook->code);
    }
    const double widths[] = {30, 22, 80, 8, 40};
    for (lxw_col_t at = 0; at < (lxw_col_t)G_N_ELEMENTS(widths); at++)
        worksheet_set_column(sheet, at, at, widths[at], NULL);
}

/* It also gets a link on the first sheet, with what was left out. */
static void write_sheet(const struct workbook *workbook, const struct block *block,
                        lxw_worksheet *first, lxw_row_t row)
{
    lxw_worksheet *sheet = add_sheet(workbook, block->kind == BLOCK_HOT_LOOP   ? "Loop"
                                               : block->kind == BLOCK_PROBLEMS ? "Problems"
                                                                               : block->title);
    g_autofree char *target = g_strdup_printf("internal:'%s'!A1", sheet->name),
                    *cut = block_cut_note(block, block_shown_rows(block, SIZE_MAX));
    worksheet_write_url(first, row, 0, target, workbook->link);
    write_words(first, row, 0, block->title, workbook->link);
    write_words(sheet, 0, 0, block->title, workbook->title);
    if (block->kind == BLOCK_HOT_LOOP) {
        write_loop(workbook, sheet, block);
        return;
    }
    write_words(first, row, 1, cut ? cut : block->text, workbook->note);
    write_words(sheet, 1, 0, block->text, workbook->note);
    write_words(sheet, 2, 0, cut ? cut : "", workbook->warning);
    (block->kind == BLOCK_TIMELINE ? write_timeline : write_listing)(workbook, sheet, block);
    if (table_row_count(&block->source)) {
        struct block frames = {BLOCK_TABLE, .title = "Problem locations", "",
                               .table = block->source};
        sheet = add_sheet(workbook, frames.title);
        write_words(sheet, 0, 0, frames.title, workbook->title);
        write_listing(workbook, sheet, &frames);
    }
}

static void write_blocks(const struct workbook *workbook, const struct document *document)
{
    lxw_worksheet *first = add_sheet(workbook, "Report");
    worksheet_set_column(first, 0, 0, 46, NULL);
    worksheet_set_column(first, 1, 1, 20, NULL);
    worksheet_gridlines(first, LXW_HIDE_ALL_GRIDLINES);
    write_words(first, 0, 0, document->title, workbook->title);
    write_words(first, 1, 0, document->subtitle, workbook->note);
    lxw_row_t row = 2;
    for (guint at = 0; at < document->blocks->len; at++) {
        const struct block *block = document_block(document, at);
        if (block->kind > BLOCK_VERDICT) {
            write_sheet(workbook, block, first, row++);
            continue;
        }
        if (*block->title)
            write_words(first, (row += 2) - 1, 0, block->title, workbook->heading);
        if (*block->text)
            write_words(first, row++, 0, block->text,
                        block->kind == BLOCK_WARNING ? workbook->warning : NULL);
        for (size_t figure = 0; figure < table_row_count(&block->table); figure++, row++) {
            for (lxw_col_t column = 0; column < 2; column++)
                write_value(workbook, first, row, column, table_row(&block->table, figure)[column],
                            NULL);
        }
    }
}

/* The library writes only to a named file in which it can seek. */
bool document_write_xlsx(const struct document *document, FILE *out, GError **error)
{
    g_autofree char *path = NULL, *content = NULL;
    int fd = g_file_open_tmp("ranktape-XXXXXX.xlsx", &path, error);
    if (fd < 0)
        return false;
    g_close(fd, NULL);
    struct workbook workbook = {
        workbook_new_opt(path, &(lxw_workbook_options){.tmpdir = (char *)g_get_tmp_dir()})};
    add_formats(&workbook);
    write_blocks(&workbook, document);
    lxw_error failure = workbook_close(workbook.book);
    size_t size_bytes = 0;
    bool is_made = failure ? fail(error, "%s: %s", path, lxw_strerror(failure))
                           : g_file_get_contents(path, &content, &size_bytes, error);
    g_unlink(path);
    if (is_made)
        fwrite(content, 1, size_bytes, out);
    return is_made;
}
