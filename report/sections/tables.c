/* The tables of the registry and of Paraver's views, as they are. */
#include "analysis/table/page.h"
#include "analysis/table/reshape.h"
#include "analysis/words.h"
#include "merger/open.h"
#include "report/sections/sections.h"

void table_copy_columns(struct table *copy, const struct table *source, const char *const *names)
{
    size_t chosen[MOST_COLUMNS + 1], count = 0, depth = table_depth_column(source);
    for (size_t at = 0; at < MOST_COLUMNS && (names ? !!names[at] : at < source->column_count);
         at++) {
        size_t column = names ? table_find_column(source, names[at]) : at;
        if (column < source->column_count)
            chosen[count++] = column;
    }
    if (names && depth < source->column_count &&
        !g_strv_contains(names, source->columns[depth].name))
        chosen[count++] = depth;
    for (size_t at = 0; at < count; at++) {
        struct column column = source->columns[chosen[at]];
        column.name = table_keep_text(copy, column.name).text;
        column.help = column.help ? table_keep_text(copy, column.help).text : NULL;
        column.is_detail &= !names;
        table_add_column(copy, column);
    }
    for (size_t row = 0; row < table_row_count(source); row++) {
        struct value values[MOST_COLUMNS + 1];
        for (size_t at = 0; at < count; at++)
            values[at] = table_row(source, row)[chosen[at]];
        table_add_copy(copy, values);
    }
}

bool lacks_mpi(const struct timeline *timeline)
{
    for (uint32_t kind = KIND_FIRST_CALL; kind < timeline->kind_count; kind++) {
        const struct timeline_kind *own = &timeline->kinds[kind];
        if (own->count && timeline_kind_is_mpi(timeline, kind) &&
            own->call_class != CLASS_STARTUP && own->call_class != CLASS_SHUTDOWN)
            return false;
    }
    return timeline->rank_count == 1;
}

static bool is_users(const struct analysis *analysis)
{
    size_t at = 0;
    while (analysis_added_at(at) && analysis_added_at(at) != analysis)
        at++;
    return analysis_added_at(at);
}

static void note_lost_columns(struct block *block, size_t whole_count)
{
    if (whole_count <= MOST_COLUMNS)
        return;
    g_autofree char *text = block->text;
    block->text = g_strdup_printf("%s Of %zu columns, these are the first %d.", text, whole_count,
                                  MOST_COLUMNS);
}

bool add_table(struct report *report, const struct part *part, GError **error)
{
    const struct analysis *analysis = part->analysis;
    if (lacks_mpi(report->run.timeline) &&
        g_strv_contains(NAMES("call_profile", "call_sites", "ranks", "critical_path"),
                        analysis->name))
        return true;
    const struct excerpt *excerpt = subject_excerpt(&report->run, analysis->name, part->order,
                                                    MAX(part->most_rows, MOST_KEPT_ROWS));
    if (excerpt->table.failure && is_users(analysis))
        return fail(error, "%s", excerpt->table.failure->message);
    if (!section_can_show(report, analysis->name, &excerpt->table))
        return true;
    g_autofree char *title = words_of_name(analysis->name),
                    *text = g_strconcat(analysis->help, *analysis->help ? "." : "", NULL);
    struct block *block = section_add_block(report, part, BLOCK_TABLE, title, text);
    table_copy_columns(&block->table, &excerpt->table, (const char *const *)part->columns);
    note_lost_columns(block, part->columns ? 0 : excerpt->table.column_count);
    block->name = g_strdup(analysis->name);
    block->whole_count = excerpt->whole_count;
    block->order = g_strdup(part->order);
    block->bars = g_strdup(part->bars);
    return true;
}

static void keep_note(const char *text, void *data)
{
    /* A hint at an option of trace-stats is of no use to a reader. */
    if (*text != '-')
        g_string_append_printf(data, "%s%c%s.", ((GString *)data)->len ? " " : "",
                               g_ascii_toupper(*text), text + 1);
}

static void keep_first_rows(struct table *batch, void *data)
{
    struct block *block = data;
    size_t count = table_row_count(batch), most = MAX(block->most_rows, MOST_KEPT_ROWS);
    struct table first = *batch;
    first.values.count = MIN(count, most - MIN(most, block->whole_count)) * batch->column_count;
    if (!block->table.column_count)
        table_copy_columns(&block->table, &(struct table){batch->columns, batch->column_count},
                           NULL);
    for (size_t row = 0; row < table_row_count(&first); row++)
        table_add_copy(&block->table, table_row(&first, row));
    block->whole_count += count;
}

bool add_view(struct report *report, const struct part *part, GError **error)
{
    g_autoptr(GString) notes = g_string_new(NULL);
    struct selection selection = *report->run.selection;
    selection.observer = &(struct merge_observer){keep_note, NULL, notes};
    g_autoptr(ViewAnswer) answer =
        view_answer_new(part->view, part->view_table, report->run.timeline, &selection, error);
    if (!answer)
        return false;
    struct block *block =
        section_add_block(report, part, BLOCK_TABLE, part->view_table->name, notes->str);
    block->is_by_columns = true;
    CLEANUP(table_release) struct table table = {.take_batch = keep_first_rows, block};
    view_answer_fill(answer, &table);
    keep_first_rows(&table, block);
    note_lost_columns(block, table.column_count);
    return true;
}
