/* Pages of the registry's tables, their exports, and heat maps. */
#include "analysis/picture/heat.h"
#include "analysis/registry.h"
#include "analysis/structure/open.h"
#include "analysis/table/batches.h"
#include "analysis/table/page.h"
#include "analysis/table/reshape.h"
#include "analysis/views/answer.h"
#include "server/kept.h"

enum {
    MOST_PAGE_ROWS = 5000,
    MOST_HEAT_SIDE = 256,
};

/* The least share of a hot row. */
#define HOT_SHARE 0.005

/* What a table's content depends on. */
static struct question content_of(const struct question *question)
{
    return (struct question){.ranks = question->ranks,
                             question->from_ns,
                             question->to_ns,
                             .look.view = question->look.view,
                             .roots = question->roots,
                             .only = question->only};
}

/* The source is read once, so that a search need not wait for it. */
static bool run_analysis(struct job *job, const struct analysis *analysis, struct table *table,
                         GError **error)
{
    static struct kept_code code;
    static const char *kept_for;
    const struct question *question = &job->question;
    if (kept_for != question->roots)
        kept_code_release(&code);
    kept_for = question->roots;
    g_auto(GStrv) roots = job_roots(job);
    struct source_options options = {.roots = roots,
                                     .search = (char *)question->only.text,
                                     .least_share = question->only.is_hot ? HOT_SHARE : 0,
                                     .kept = &code};
    struct selection selection;
    if (!job_selection(job, &selection, error))
        return false;
    selection.source_options = &options;
    return analysis_run(analysis, job->timeline, &selection, table, error);
}

static const struct sorted_table *kept_table(struct job *job, GError **error)
{
    static struct sorted_table kept;
    static struct question kept_for;
    const struct question *question = &job->question;
    struct question content = content_of(question);
    bool descends = question->wants & WANT_BACKWARD;
    content.name = question->name;
    bool is_usable = kept.table.columns && SAME_BYTES(content, kept_for) &&
                     (kept.whole_count <= MOST_SORTED_ROWS ||
                      (kept.column == question->column && kept.descends == descends));
    kept.column = question->column;
    kept.descends = descends;
    if (is_usable)
        return &kept;
    table_release(&kept.table);
    kept = (struct sorted_table){question->column, descends};
    kept_for = (struct question){0};
    const struct analysis *analysis = analysis_find(question->name ? question->name : "", error);
    CLEANUP(table_release) struct table table = {.take_batch = sorted_table_take, &kept};
    if (!analysis || !run_analysis(job, analysis, &table, error))
        return NULL;
    sorted_table_take(&table, &kept);
    kept_for = content;
    return &kept;
}

/* It borrows its texts. Returns how many rows there are to page through. */
static size_t take_page(struct table *page, const struct sorted_table *sorted,
                        const struct question *question, size_t most_rows)
{
    const struct table *table = &sorted->table;
    g_autoptr(GArray) rows = sorted_table_rows(sorted, question->closed, question->least_share);
    *page =
        (struct table){table->columns, table->column_count, .text_decimals = table->text_decimals};
    size_t count = question->count > 0 ? MIN((size_t)question->count, most_rows) : most_rows;
    for (size_t at = (size_t)question->first; at < rows->len && count--; at++) {
        for (size_t column = 0; column < table->column_count; column++)
            table_add(page, table_row(table, g_array_index(rows, uint32_t, at))[column]);
    }
    return rows->len;
}

bool answer_table(struct job *job, GError **error)
{
    const struct sorted_table *sorted = kept_table(job, error);
    if (!sorted)
        return false;
    CLEANUP(table_release) struct table page;
    put_number(job->answer, "row_count",
               (int64_t)take_page(&page, sorted, &job->question, MOST_PAGE_ROWS));
    put_number(job->answer, "whole_count", (int64_t)sorted->whole_count);
    put_table(job->answer, "page", &page);
    return true;
}

static ssize_t send_piece(void *data, const char *bytes, size_t size_bytes)
{
    struct job *job = data;
    put_bytes(job->answer, "bytes", bytes, size_bytes);
    job_send_part(job);
    return (ssize_t)size_bytes;
}

static struct view_answer *kept_cells(struct job *job, GError **error)
{
    static struct view *view;
    static struct view_answer *cells;
    static struct question kept_for;
    static char *notes;
    struct question content = content_of(&job->question);
    if (cells && SAME_BYTES(content, kept_for)) {
        g_string_assign(job->notes, notes);
        return cells;
    }
    g_clear_pointer(&cells, view_answer_free);
    g_clear_pointer(&view, view_free);
    kept_for = content;
    struct selection selection;
    const struct view_table *table;
    if (job_selection(job, &selection, error) && (view = view_of_file(content.look.view, error)) &&
        (table = view_choose(view, content.look.view.choice, error)))
        cells = view_answer_new(view, table, job->timeline, &selection, error);
    g_free(notes);
    notes = g_strdup(job->notes->str);
    return cells;
}

/* A table that is too long to sort is written whole, in its own order. */
static bool write_export(struct job *job, struct table_sink *to, GError **error)
{
    const struct question *question = &job->question;
    if (question->look.view.text) {
        const struct view_answer *cells = kept_cells(job, error);
        if (cells)
            view_answer_write(cells, to->writer, to->out);
        return cells;
    }
    const struct sorted_table *sorted = kept_table(job, error);
    CLEANUP(table_release) struct table table = {.take_batch = table_write_batch, to};
    if (sorted && (question->count || sorted->whole_count <= MOST_SORTED_ROWS))
        take_page(&table, sorted, question, MOST_SORTED_ROWS);
    else if (!sorted || !run_analysis(job, analysis_find(question->name, NULL), &table, error))
        return false;
    table_write_batch(&table, to);
    return true;
}

bool answer_export(struct job *job, GError **error)
{
    static const struct table_writer tabbed = {"tabbed", table_write_tabbed};
    struct table_sink to = {job->question.text ? table_writer_find(job->question.text, error)
                                               : &tabbed};
    if (!to.writer)
        return false;
    to.out = fopencookie(job, "w", (cookie_io_functions_t){.write = send_piece});
    bool is_done = write_export(job, &to, error);
    fclose(to.out);
    return is_done;
}

static void put_heat(GVariantDict *answer, const struct heat *heat)
{
    put_table(answer, "rows", &heat->rows);
    put_table(answer, "columns", &heat->columns);
    put_table(answer, "planes", &heat->planes);
    put_bytes(answer, "cells", heat->cells,
              table_row_count(&heat->rows) * table_row_count(&heat->columns) * sizeof *heat->cells);
}

static uint32_t heat_room(const struct job *job)
{
    return (uint32_t)CLAMP(job->question.room, 1, MOST_HEAT_SIDE);
}

bool answer_matrix(struct job *job, GError **error)
{
    struct selection selection;
    if (!job_selection(job, &selection, error))
        return false;
    CLEANUP(heat_release) struct heat heat;
    heat_of_messages(&heat, job->timeline, &selection, !(job->question.wants & WANT_MESSAGES),
                     heat_room(job));
    put_heat(job->answer, &heat);
    return true;
}

/* Messages are highlighted by their ranks. */
static void turn_into_ranks(struct table *axis, const struct objects *objects,
                            enum view_level level)
{
    for (size_t row = 0; row < table_row_count(axis); row++) {
        struct value *entry = axis->values.items + row * axis->column_count;
        entry[AXIS_LOW].real =
            objects_above(objects, level, (uint32_t)entry[AXIS_LOW].real, LEVEL_TASK);
        entry[AXIS_HIGH].real =
            objects_above(objects, level, (uint32_t)entry[AXIS_HIGH].real - 1, LEVEL_TASK) + 1;
    }
}

bool answer_histogram(struct job *job, GError **error)
{
    const struct view_answer *cells = kept_cells(job, error);
    if (!cells)
        return false;
    const struct layout *layout = view_answer_layout(cells);
    const struct view_table *table = layout->histogram->plan.table;
    CLEANUP(heat_release) struct heat heat;
    put_number(job->answer, "plane",
               (int64_t)heat_of_layout(&heat, layout, job->question.name, heat_room(job)));
    if (table->statistic->points) {
        turn_into_ranks(&heat.rows, &layout->windows->objects, table->columns.window->level);
        turn_into_ranks(&heat.columns, &layout->windows->objects, table->columns.window->level);
    }
    if (job->question.wants & WANT_DECADES && table->columns.window->level == LEVEL_THREAD)
        heat_label_decades(&heat, job->timeline);
    put_heat(job->answer, &heat);
    guint index = 0;
    g_ptr_array_find(layout->windows->view->tables, table, &index);
    put_number(job->answer, "table", index);
    put_number(job->answer, "table_count", layout->windows->view->tables->len);
    put_number(job->answer, "is_by_partner", table->statistic->points != 0);
    put_number(job->answer, "rows_receive", table->statistic->points >= POINT_BIT(IN_LOGICAL_SEND));
    return true;
}

bool answer_view(struct job *job, GError **error)
{
    static const struct column columns[] = {{"name", VALUE_TEXT}, {"has_amounts", VALUE_ID}};
    g_autoptr(View) view = view_of_file(job->question.look.view, error);
    const struct view_window *shown =
        view ? view_choose_window(view, job->question.look.view.choice, error) : NULL;
    if (!shown)
        return false;
    CLEANUP(table_release) struct table windows = TABLE_OF(columns);
    CLEANUP(table_release) struct table tables = TABLE_OF(columns);
    for (guint at = 0; at < view->windows->len; at++) {
        const struct view_window *window = view->windows->pdata[at];
        TABLE_ADD_ROW(&windows, value_text(window->name),
                      value_number(VALUE_ID, window->is_gradient));
    }
    for (guint at = 0; at < view->tables->len; at++)
        TABLE_ADD_ROW(&tables,
                      value_text(((const struct view_table *)view->tables->pdata[at])->name), {0});
    put_table(job->answer, "windows", &windows);
    put_table(job->answer, "tables", &tables);
    put_number(job->answer, "shown", (int64_t)shown->index);
    return true;
}
