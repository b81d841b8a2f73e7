/* For a job's log: 100 columns, and the first rows of each table. */
#include "analysis/check/check.h"
#include "analysis/findings/overview.h"
#include "analysis/table/page.h"
#include "analysis/table/writers.h"
#include "analysis/words.h"
#include "report/writers/writers.h"

enum {
    LINE_COLUMNS = 100,
    COLUMN_GAP = 2,
    USUAL_ROWS = 12,
    USUAL_INSTRUCTIONS = 40,
    NARROWEST_TEXT = 28,
    WIDEST_MATRIX = 8,
    MOST_FOLDS = 4,
    DEEPEST_INDENT = 24,
    LINES_FOR_EACH_FINDING = 4,
};

#define LEAST_FLAME_SHARE 0.03

/* Long names differ at both ends, so the middle goes. */
static struct value shortened(struct table *keeper, const char *text, size_t width)
{
    long length = g_utf8_strlen(text, -1), tail = (long)width / 3;
    if (length <= (long)width)
        return table_keep_text(keeper, text);
    g_autofree char *head = g_utf8_substring(text, 0, (long)width - tail - 2),
                    *both = g_strconcat(head, "..", g_utf8_offset_to_pointer(text, length - tail),
                                        NULL);
    return table_keep_text(keeper, both);
}

static char *cell_words(const struct table *table, size_t row, size_t column)
{
    const struct value *values = table_row(table, row);
    size_t depth_column = table_depth_column(table);
    int64_t depth = depth_column < table->column_count && column == table_label_column(table)
                        ? values[depth_column].number
                        : 0;
    g_autofree char *words = words_of_value(values[column]), *plain = printable_text(words, -1);
    return g_strdup_printf("%*s%s", (int)CLAMP(2 * depth, 0, 2 * DEEPEST_INDENT), "", plain);
}

struct fitted {
    size_t column;
    size_t width;
    size_t least_width;
};

/* Takes the first column, and from `*next` on as many as fit with their texts shortened. Then
 * shortens them no more than it must. Returns their number. */
static size_t fit_columns(struct fitted *fitted, const struct table *table, size_t row_count,
                          size_t *next)
{
    size_t count = 0, least_sum = 0, sum = 0;
    for (size_t column = 0; column < table->column_count; column = column ? ++*next : *next) {
        if (!column_says_something(table, column, row_count) || table->columns[column].is_detail)
            continue;
        g_autofree char *title = column_title(&table->columns[column]);
        size_t width = (size_t)g_utf8_strlen(title, -1);
        for (size_t row = 0; row < row_count; row++) {
            g_autofree char *words = cell_words(table, row, column);
            width = MAX(width, (size_t)g_utf8_strlen(words, -1));
        }
        size_t least_width = MIN(width, NARROWEST_TEXT), gap = count ? COLUMN_GAP : 0;
        if ((least_sum += gap + least_width) > LINE_COLUMNS)
            break;
        sum += gap + width;
        fitted[count++] = (struct fitted){column, width, least_width};
    }
    while (sum > LINE_COLUMNS) {
        struct fitted *widest = fitted;
        for (size_t at = 1; at < count; at++)
            widest = fitted[at].width > widest->width ? &fitted[at] : widest;
        size_t cut = MIN(sum - LINE_COLUMNS, MAX((widest->width - widest->least_width) / 8, 1));
        widest->width -= cut;
        sum -= cut;
    }
    return count;
}

static void write_columns(const struct table *table, size_t row_count, size_t *next, FILE *out)
{
    struct fitted fitted[LINE_COLUMNS];

    size_t count = fit_columns(fitted, table, row_count, next);
    CLEANUP(table_release) struct table shown = {0};
    for (size_t at = 0; at < count; at++) {
        const struct column *column = &table->columns[fitted[at].column];
        g_autofree char *title = column_title(column);
        table_add_column(
            &shown, (struct column){shortened(&shown, title, fitted[at].width).text, column->type});
    }
    for (size_t row = 0; row < row_count; row++) {
        for (size_t at = 0; at < count; at++) {
            g_autofree char *words = cell_words(table, row, fitted[at].column);
            table_add(&shown, shortened(&shown, words, fitted[at].width));
        }
    }
    if (count)
        table_write_text(&shown, out);
}

/* Columns that do not fit follow below. */
static void write_table(const struct table *table, size_t row_count, FILE *out)
{
    size_t next = 1;
    for (int count = 0; count < MOST_FOLDS && (!count || next < table->column_count); count++) {
        fputs(count ? "\n" : "", out);
        write_columns(table, row_count, &next, out);
    }
    if (next < table->column_count)
        fputs("Further columns do not fit.\n", out);
}

static void write_listing(const struct block *block, FILE *out)
{
    size_t count = block_shown_rows(block, USUAL_ROWS),
           whole_count = MAX(block->whole_count, table_row_count(&block->table));
    g_autofree char *title =
        count < whole_count ? g_strdup_printf("%s (%zu of %zu):", block->title, count, whole_count)
                            : g_strconcat(block->title, ":", NULL);
    write_wrapped(out, "", title);
    if (!block->table.columns->help && *block->text && !block->most_rows)
        write_wrapped(out, "", block->text);
    write_table(&block->table, count, out);
}

static void write_factors(const struct block *block, FILE *out)
{
    for (size_t row = 0; row < block_shown_rows(block, SIZE_MAX); row++) {
        g_autofree char *name = cell_words(&block->table, row, 0),
                        *value = cell_words(&block->table, row, 1);
        fprintf(out, "%-34s %6s  %s\n", name, value,
                table_cell(&block->table, row, "meaning").text);
    }
}

static void write_findings(const struct block *block, FILE *out)
{
    size_t count = table_row_count(&block->table), most = block_shown_rows(block, SIZE_MAX),
           shown = 0;
    fprintf(out, "%s:\n", block->title);
    for (size_t lines = 0;
         shown < most &&
         (!block->most_rows || lines <= LINES_FOR_EACH_FINDING * (block->most_rows - 1));)
        lines += overview_write_finding(&block->table, shown++, out);
    if (shown < count)
        fprintf(out, "trace-stats --table findings has %zu more.\n", count - shown);
}

static void write_problems(const struct block *block, FILE *out)
{
    size_t count = block_shown_rows(block, USUAL_ROWS), frame = 0;
    g_autofree char *text = g_strconcat(block->title, *block->text ? ". " : ":", block->text, NULL);
    write_wrapped(out, "", text);
    for (size_t row = 0; row < count; row++) {
        fputs(table_row_count(&block->source) ? "\n" : "", out);
        problem_write_text(&block->table, row, &block->source, &frame, out);
    }
    if (count < block->whole_count)
        fprintf(out, "trace-check has %zu more.\n", block->whole_count - count);
}

static void write_flame(const struct block *block, FILE *out)
{
    const struct table *tree = &block->table;
    CLEANUP(table_release) struct table large = {tree->columns, tree->column_count};
    for (size_t row = 0; row < table_row_count(tree); row++) {
        for (size_t at = 0;
             at < tree->column_count && table_cell(tree, row, "share").real >= LEAST_FLAME_SHARE;
             at++)
            table_add(&large, table_row(tree, row)[at]);
    }
    fputs("The call tree, down to 3% of the time:\n", out);
    write_table(&large,
                MIN(table_row_count(&large), block->most_rows ? block->most_rows : SIZE_MAX), out);
}

static void write_loop(const struct block *block, FILE *out)
{
    write_wrapped(out, "", block->title);
    g_auto(GStrv) notes = g_strsplit(block->text, "\n", -1);
    for (char **note = notes; *note; note++)
        write_wrapped(out, "  ", *note);
    for (size_t row = 0; row < table_row_count(&block->table); row++) {
        const struct value *advice = table_row(&block->table, row);
        g_autofree char *text = g_strconcat(advice[0].text, ": ", text_or(advice[1], ""), NULL);
        write_wrapped(out, "  > ", text);
    }
    size_t count = table_row_count(&block->assembly);
    write_table(&block->source, table_row_count(&block->source), out);
    write_table(&block->assembly, MIN(count, USUAL_INSTRUCTIONS), out);
    if (count > USUAL_INSTRUCTIONS)
        fputs("trace-stats --table loop_instructions has the rest.\n", out);
}

/* A plot's figures are in the tables beside it. */
static bool has_text_form(const struct block *block)
{
    return block->kind != BLOCK_PLOT &&
           (block->kind != BLOCK_MATRIX || table_row_count(&block->table) <= WIDEST_MATRIX);
}

static void write_block(const struct block *block, FILE *out)
{
    switch (block->kind) {
    case BLOCK_HEADING:
        fprintf(out, "\n%s\n", block->title);
        for (long at = MIN(g_utf8_strlen(block->title, -1), LINE_COLUMNS); at > 0; at--)
            fputc('=', out);
        fputc('\n', out);
        break;
    case BLOCK_VERDICT: {
        g_autofree char *text = g_strconcat(block->title, ". ", block->text, NULL);
        write_wrapped(out, "", text);
        break;
    }
    case BLOCK_PARAGRAPH:
    case BLOCK_WARNING:
        write_wrapped(out, block->kind == BLOCK_WARNING ? "Warning: " : "", block->text);
        break;
    case BLOCK_FINDINGS:
        write_findings(block, out);
        break;
    case BLOCK_PROBLEMS:
        write_problems(block, out);
        break;
    case BLOCK_FACTORS:
        write_factors(block, out);
        break;
    case BLOCK_TIMELINE:
        fprintf(out,
                "%s: a digit is the tenths of that moment in calls, and a dot less than one.\n%s",
                block->title, block->picture.sketch->str);
        break;
    case BLOCK_FLAME:
        write_flame(block, out);
        break;
    case BLOCK_HOT_LOOP:
        write_loop(block, out);
        break;
    default:
        write_listing(block, out);
    }
}

bool document_write_text(const struct document *document, FILE *out, G_GNUC_UNUSED GError **error)
{
    g_autofree char *title = g_strconcat(document->title, ": ", document->subtitle, NULL);
    write_wrapped(out, "", title);
    for (guint at = 0; at < document->blocks->len; at++) {
        const struct block *block = document_block(document, at);
        if (!has_text_form(block))
            continue;
        if (at && block->kind != BLOCK_WARNING)
            fputc('\n', out);
        write_block(block, out);
    }
    return true;
}
