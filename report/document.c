#include "report/document.h"

#include "analysis/words.h"
#include "formats/error.h"

static void block_free(void *data)
{
    struct block *block = data;
    char *texts[] = {block->title, block->text, block->name, block->order, block->bars};
    for (size_t at = 0; at < G_N_ELEMENTS(texts); at++)
        g_free(texts[at]);
    struct table *tables[] = {&block->table, &block->source, &block->assembly,
                              &block->picture.ticks[0], &block->picture.ticks[1]};
    for (size_t at = 0; at < G_N_ELEMENTS(tables); at++)
        table_release(tables[at]);
    g_bytes_unref(block->picture.png);
    if (block->picture.sketch)
        g_string_free(block->picture.sketch, true);
    g_free(block);
}

void document_release(struct document *document)
{
    g_clear_pointer(&document->title, g_free);
    g_clear_pointer(&document->subtitle, g_free);
    g_clear_pointer(&document->blocks, g_ptr_array_unref);
}

struct block *document_add(struct document *document, enum block_kind kind, const char *title,
                           const char *text)
{
    if (!document->blocks)
        document->blocks = g_ptr_array_new_with_free_func(block_free);
    struct block *block = g_new0(struct block, 1);
    block->kind = kind;
    block->title = printable_text(title ? title : "", -1);
    block->text = printable_text(text ? text : "", -1);
    g_ptr_array_add(document->blocks, block);
    return block;
}

size_t block_shown_rows(const struct block *block, size_t usual_count)
{
    return MIN(table_row_count(&block->table), block->most_rows ? block->most_rows : usual_count);
}

char *block_cut_note(const struct block *block, size_t shown_count)
{
    size_t whole_count = MAX(block->whole_count, table_row_count(&block->table));
    if (shown_count >= whole_count)
        return NULL;
    g_autofree char *shown = words_of_amount(VALUE_COUNT, (double)shown_count),
                    *whole = words_of_amount(VALUE_COUNT, (double)whole_count);
    GString *note = g_string_new(NULL);
    if (block->order)
        g_string_printf(note, "Of %s rows, these are the %s with the most %s.", whole, shown,
                        block->order);
    else
        g_string_printf(note, "Of %s rows, these are the first %s.", whole, shown);
    if (block->name)
        g_string_append_printf(note, " trace-stats --table %s gives all.", block->name);
    return g_string_free(note, false);
}

bool column_says_something(const struct table *table, size_t column, size_t row_count)
{
    if (table->columns[column].use == COLUMN_DEPTH || table->columns[column].use == COLUMN_PATH)
        return false;
    for (size_t row = 0; row < row_count; row++) {
        struct value value = table_row(table, row)[column];
        if (value.type == VALUE_TEXT || value.type == VALUE_ID || value.type == VALUE_RATIO ||
            real_of(value) != 0 || (value.type && table->columns[column].type == VALUE_MIXED))
            return true;
    }
    return false;
}

size_t table_label_column(const struct table *table)
{
    for (size_t column = 0; column < table->column_count; column++) {
        if (table->columns[column].type == VALUE_TEXT)
            return column;
    }
    return 0;
}

char *column_title(const struct column *column)
{
    const char *name = column->name;
    bool is_identifier =
        column->help && !name[strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789_")];
    return is_identifier ? words_of_name(name) : g_strdup(name);
}

enum tone tone_of_efficiency(double efficiency)
{
    return efficiency >= 0.8 ? TONE_GOOD : efficiency >= 0.6 ? TONE_FAIR : TONE_POOR;
}

const char *kept_words(struct table *keeper, struct value value)
{
    g_autofree char *words = words_of_value(value);
    return table_keep_text(keeper, words).text;
}

size_t plot_series_end(const struct table *plot, size_t first)
{
    size_t end = first + 1;
    while (end < table_row_count(plot) && g_str_equal(table_row(plot, end)[PLOT_NAME].text,
                                                      table_row(plot, first)[PLOT_NAME].text))
        end++;
    return end;
}
