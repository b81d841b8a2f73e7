/* One page that needs no other file. It reads without its script, which only sorts and zooms. */
#include "report/writers/html.h"

#include "analysis/check/check.h"
#include "analysis/table/page.h"
#include "analysis/table/writers.h"
#include "analysis/words.h"
#include "report/layout.h"
#include "report/writers/writers.h"

#include <math.h>

enum {
    USUAL_ROWS = 128,
    DEEPEST_INDENT = 40,
    LONG_TEXT_BYTES = 24,
};

const char *const tone_classes[] = {"plain", "good", "fair", "poor"};

void html_put(FILE *out, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *markup = g_markup_vprintf_escaped(format, arguments);
    va_end(arguments);
    fputs(markup, out);
}

static bool is_left_aligned(const struct column *column)
{
    return column->type == VALUE_TEXT || column->type == VALUE_MIXED;
}

static void write_cell(struct value value, bool is_left, bool is_graded, double longest_bar,
                       int64_t depth, FILE *out)
{
    g_autofree char *words = words_of_value(value), *escaped = g_markup_escape_text(words, -1);
    fputs("<td", out);
    if (is_left) {
        fputs(strlen(words) > LONG_TEXT_BYTES ? " class=\"text long\"" : " class=text", out);
    } else if (value.type > VALUE_TEXT) {
        g_autoptr(GString) exact = g_string_new(NULL);
        append_exact_number(exact, &value);
        fprintf(out, " data-v=\"%s\"", exact->str);
    }
    if (!is_left && longest_bar > 0 && real_of(value) > 0)
        fprintf(out, " class=bar style=\"--bar:%.1f%%\"", 100 * real_of(value) / longest_bar);
    else if (is_graded && value.type == VALUE_RATIO)
        fprintf(out, " class=%s", tone_classes[tone_of_efficiency(value.real)]);
    else if (depth > 0)
        fprintf(out, " style=\"--depth:%d\"", (int)MIN(depth, DEEPEST_INDENT));
    fprintf(out, ">%s</td>", escaped);
}

static void html_write_table(const struct table *table, size_t row_count, const char *bars,
                             const char *classes, FILE *out)
{
    size_t count = table->column_count, depth_column = table_depth_column(table),
           label_column = table_label_column(table),
           bar_column = bars ? table_find_column(table, bars) : count;
    double longest_bar = 0;
    for (size_t row = 0; bar_column < count && row < row_count; row++)
        longest_bar = fmax(longest_bar, real_of(table_row(table, row)[bar_column]));
    g_autofree bool *is_shown = g_new(bool, count);
    html_put(out, "<div class=scroll><table class=\"%s\"><thead><tr>", classes);
    for (size_t at = 0; at < count; at++) {
        const struct column *column = &table->columns[at];
        g_autofree char *title = column_title(column);
        if ((is_shown[at] = column_says_something(table, at, row_count) && !column->is_detail))
            html_put(out, "<th scope=col class=\"%s\" title=\"%s\">%s</th>",
                     is_left_aligned(column) ? "text" : "", column->help ? column->help : "",
                     title);
    }
    fputs("</tr></thead><tbody>\n", out);
    for (size_t row = 0; row < row_count; row++) {
        const struct value *values = table_row(table, row);
        fputs("<tr>", out);
        for (size_t at = 0; at < count; at++) {
            if (is_shown[at])
                write_cell(values[at], is_left_aligned(&table->columns[at]),
                           strstr(classes, "graded"), at == bar_column ? longest_bar : 0,
                           at == label_column && depth_column < count ? values[depth_column].number
                                                                      : 0,
                           out);
        }
        fputs("</tr>\n", out);
    }
    fputs("</tbody></table></div>\n", out);
}

static void write_listing(const struct block *block, FILE *out)
{
    size_t count = block_shown_rows(block, USUAL_ROWS);
    bool is_tree = table_depth_column(&block->table) < block->table.column_count;
    g_autofree char *classes =
        g_strconcat(block->is_by_columns || is_tree ? "" : "sorts ",
                    block->most_rows ? "" : "folds ", block->is_graded ? "graded" : "", NULL);
    html_write_table(&block->table, count, block->bars, classes, out);
    g_autofree char *note = block_cut_note(block, count);
    if (note)
        html_put(out, "<p class=note>%s</p>\n", note);
}

static void write_verdict(const struct block *block, FILE *out)
{
    html_put(out, "<div class=\"verdict %s\"><h3>%s</h3><p>%s</p><dl>", tone_classes[block->tone],
             block->title, block->text);
    for (size_t row = 0; row < table_row_count(&block->table); row++) {
        const struct value *figure = table_row(&block->table, row);
        g_autofree char *words = words_of_value(figure[1]);
        html_put(out, "<div><dt>%s</dt><dd>%s</dd></div>", figure[0].text, words);
    }
    fputs("</dl></div>\n", out);
}

/* A compiler's option must not be broken at its hyphens. */
static void write_advice(const char *lead, const char *advice, FILE *out)
{
    html_put(out, *lead ? "<p class=advice><b>%s:</b>" : "<p class=advice>%s", lead);
    g_auto(GStrv) words = g_strsplit(advice, " ", -1);
    for (char **word = words; *word; word++)
        html_put(out, **word == '-' ? " <span>%s</span>" : " %s", *word);
    fputs("</p>\n", out);
}

static void write_findings(const struct block *block, FILE *out)
{
    const struct table *table = &block->table;
    CLEANUP(table_release) struct table words = {0};
    size_t count = block_shown_rows(block, USUAL_ROWS);
    fputs("<ol class=findings>\n", out);
    for (size_t row = 0; row < count; row++) {
        g_autofree char *name = words_of_name(table_cell(table, row, "finding").text);
        double share = real_of(table_cell(table, row, "share"));
        html_put(out,
                 "<li class=\"%s\"><div class=gain><b>%.0f%%</b>up to %s</div><div><h4>%s "
                 "<code>%s</code> <small>from %s to %s</small></h4><p>%s.</p>",
                 tone_classes[share >= 0.2 ? TONE_POOR : TONE_FAIR], 100 * share,
                 kept_words(&words, table_cell(table, row, "saving_s")), name,
                 text_or(table_cell(table, row, "site"), ""),
                 kept_words(&words, table_cell(table, row, "from_s")),
                 kept_words(&words, table_cell(table, row, "to_s")),
                 table_cell(table, row, "evidence").text);
        write_advice("", table_cell(table, row, "advice").text, out);
        fputs("</div></li>\n", out);
    }
    g_autofree char *note = block_cut_note(block, count);
    html_put(out, note ? "</ol><p class=note>%s</p>\n" : "</ol>%s\n", note ? note : "");
}

static void write_problem_frames(const struct table *frames, size_t *frame, int64_t problem,
                                 FILE *out)
{
    for (; table_cell(frames, *frame, "problem").number == problem; ++*frame) {
        g_autofree char *place = problem_frame_words(frames, *frame);
        bool is_caller = table_cell(frames, *frame, "frame").number;
        html_put(out, "<dt>%s</dt><dd title=\"%s\">%s</dd>",
                 is_caller ? "from" : table_cell(frames, *frame, "role").text,
                 text_or(table_cell(frames, *frame, "file"), ""), place);
    }
}

static void write_problems(const struct block *block, FILE *out)
{
    const struct table *table = &block->table;
    size_t count = block_shown_rows(block, USUAL_ROWS), frame = 0;
    fputs("<ol class=\"findings problems\">\n", out);
    for (size_t row = 0; row < count; row++) {
        g_autofree char *name = words_of_name(table_cell(table, row, "kind").text),
                        *circumstances = problem_circumstances(table, row);
        const char *standing = problem_standing(table, row);
        html_put(out,
                 "<li class=\"%s\"><div class=gain><b>%s</b></div><div><h4>%s <small>%s; id "
                 "%s</small></h4><p>%s %s</p><dl>",
                 tone_classes[g_str_equal(standing, "error")     ? TONE_POOR
                              : g_str_equal(standing, "warning") ? TONE_FAIR
                                                                 : TONE_GOOD],
                 standing, name, circumstances, table_cell(table, row, "id").text,
                 table_cell(table, row, "message").text,
                 text_or(table_cell(table, row, "reason"), ""));
        write_problem_frames(&block->source, &frame, table_cell(table, row, "problem").number, out);
        fputs("</dl></div></li>\n", out);
    }
    g_autofree char *note = block_cut_note(block, count);
    html_put(out, note ? "</ol><p class=note>%s</p>\n" : "</ol>%s\n", note ? note : "");
}

static void write_factors(const struct block *block, FILE *out)
{
    for (size_t row = 0; row < block_shown_rows(block, USUAL_ROWS); row++) {
        double value = table_cell(&block->table, row, "value").real;
        html_put(out,
                 "<div class=\"factor %s\" style=\"--depth:%d\"><span>%s</span><b>%.1f%%</b>"
                 "<i style=\"--bar:%.1f%%\"></i><small>%s</small></div>\n",
                 tone_classes[tone_of_efficiency(value)],
                 (int)table_cell(&block->table, row, "depth").number,
                 table_cell(&block->table, row, "factor").text, 100 * value, 100 * fmin(value, 1),
                 table_cell(&block->table, row, "meaning").text);
    }
}

static void write_loop(const struct block *block, FILE *out)
{
    g_auto(GStrv) notes = g_strsplit(block->text, "\n", -1);
    fputs("<ul class=notes>", out);
    for (char **note = notes; *note; note++)
        html_put(out, "<li>%s</li>", *note);
    fputs("</ul>\n", out);
    for (size_t row = 0; row < table_row_count(&block->table); row++) {
        const struct value *advice = table_row(&block->table, row);
        write_advice(advice[0].text, text_or(advice[1], ""), out);
    }
    const struct table *listings[] = {&block->source, &block->assembly};
    for (size_t at = 0; at < G_N_ELEMENTS(listings); at++) {
        if (table_row_count(listings[at]))
            html_write_table(listings[at], table_row_count(listings[at]), "cpu_s",
                             at ? "code folds" : "code", out);
    }
}

static void write_block(const struct block *block, guint number, FILE *out)
{
    static const struct {
        const char *name;
        void (*write)(const struct block *block, FILE *out);
    } figures[] = {
        [BLOCK_FINDINGS] = {"", write_findings},
        [BLOCK_PROBLEMS] = {"", write_problems},
        [BLOCK_FACTORS] = {"whole", write_factors},
        [BLOCK_TABLE] = {"", write_listing},
        [BLOCK_TIMELINE] = {"whole", html_write_timeline},
        [BLOCK_MATRIX] = {"whole", html_write_matrix},
        [BLOCK_FLAME] = {"whole", html_write_flame},
        [BLOCK_PLOT] = {"whole plot", html_write_plot},
        [BLOCK_HOT_LOOP] = {"loop", write_loop},
    };
    if (block->kind == BLOCK_HEADING) {
        html_put(out, "<h2 id=part%u>%s</h2>\n", number, block->title);
    } else if (block->kind == BLOCK_VERDICT) {
        write_verdict(block, out);
    } else if (!figures[block->kind].write) {
        html_put(out, "<p class=\"%s\">%s</p>\n", block->kind == BLOCK_WARNING ? "warning" : "",
                 block->text);
    } else {
        html_put(out, "<section class=\"%s\"><h3>%s</h3>", figures[block->kind].name, block->title);
        if (*block->text && block->kind != BLOCK_HOT_LOOP)
            html_put(out, "<p class=note>%s</p>\n", block->text);
        figures[block->kind].write(block, out);
        fputs("</section>\n", out);
    }
}

bool document_write_html(const struct document *document, FILE *out, G_GNUC_UNUSED GError **error)
{
    html_put(
        out,
        "<!DOCTYPE html>\n<html lang=en><head><meta charset=utf-8>\n"
        "<meta http-equiv=Content-Security-Policy content=\"default-src 'none'; img-src data:; "
        "style-src 'unsafe-inline'; script-src 'unsafe-inline'\">\n"
        "<meta name=viewport content=\"width=device-width, initial-scale=1\">\n"
        "<link rel=icon href=\"data:,\"><title>%s: Ranktape report</title>\n",
        document->title);
    fprintf(out, "<style>\n%s</style></head>\n", report_data("page", ".css"));
    html_put(out, "<body><header><h1>%s</h1><p>%s</p></header>\n<nav>", document->title,
             document->subtitle);
    for (guint at = 0; at < document->blocks->len; at++) {
        if (document_block(document, at)->kind == BLOCK_HEADING)
            html_put(out, "<a href=\"#part%u\">%s</a>", at, document_block(document, at)->title);
    }
    fputs("</nav>\n<main>\n", out);
    for (guint at = 0; at < document->blocks->len; at++)
        write_block(document_block(document, at), at, out);
    fprintf(out,
            "</main><footer>Made by Ranktape " RANKTAPE_VERSION "</footer>\n"
            "<script>\n%s</script></body></html>\n",
            report_data("page", ".js"));
    return true;
}
