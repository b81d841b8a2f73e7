/* Before and after. */
#include "analysis/compare/compare.h"
#include "analysis/table/page.h"
#include "analysis/table/reshape.h"
#include "analysis/words.h"
#include "report/sections/sections.h"

#include <math.h>

#define NOTABLE_CHANGE 0.05

static struct value time_of(struct subject *run)
{
    struct value measured = subject_metric(run, "summary", "measured_s");
    return measured.number ? measured : subject_metric(run, "summary", "elapsed_s");
}

static bool is_complete(struct subject *run)
{
    return g_str_equal(text_or(subject_metric(run, "summary", "complete"), ""), "yes");
}

void add_comparison_verdict(struct report *report, const struct part *part)
{
    if (!report->before.name)
        return;
    struct value before = time_of(&report->before), after = time_of(&report->run);
    double speedup = real_of(before) / real_of(after);
    /* A run that crashed would otherwise pass for a faster one. */
    bool is_fair = is_complete(&report->before) && is_complete(&report->run),
         is_same = fabs(1 / speedup - 1) < NOTABLE_CHANGE;
    g_autofree char *title =
        !is_fair      ? g_strdup("A run is incomplete, so the times cannot be compared")
        : is_same     ? g_strdup("The two runs take the same time, within 5%")
        : speedup > 1 ? g_strdup_printf("Faster: %.2f times the speed", speedup)
                      : g_strdup_printf("Slower: %.2f times as long", 1 / speedup);
    CLEANUP(table_release) struct table words = {0};
    g_autofree char *text =
        g_strdup_printf("Without MPI's start and finish, %s took %s before, and %s took %s after.",
                        report->before.name, kept_words(&words, before), report->run.name,
                        kept_words(&words, after));
    struct block *block = section_add_block(report, part, BLOCK_VERDICT, title, text);
    block->tone = !is_fair ? TONE_POOR : is_same ? TONE_PLAIN : speedup > 1 ? TONE_GOOD : TONE_POOR;
    block_add_figure(block, "Time before", before);
    block_add_figure(block, "Time after", after);
    block_add_figure(block, "Ranks before", subject_metric(&report->before, "summary", "ranks"));
    block_add_figure(block, "Ranks after", subject_metric(&report->run, "summary", "ranks"));
}

static int compare_changes(const void *left, const void *right, void *data)
{
    size_t before = *(const size_t *)data;
    const struct value *one = (const struct value *)left + before,
                       *other = (const struct value *)right + before;
    double difference =
        fabs(real_of(other[1]) - real_of(other[0])) - fabs(real_of(one[1]) - real_of(one[0]));
    return (difference > 0) - (difference < 0);
}

static bool has_one_measure(const struct table *changes)
{
    for (size_t row = 1; row < table_row_count(changes); row++) {
        if (!g_str_equal(table_cell(changes, row, "column").text,
                         table_cell(changes, 0, "column").text))
            return false;
    }
    return true;
}

/* Leaves out what neither run has any of. */
static void tidy_rows(struct table *changes, bool is_of_metrics)
{
    size_t kept_count = 0, before = table_find_column(changes, "before");
    for (size_t row = 0; row < table_row_count(changes); row++) {
        const struct value *sides = table_row(changes, row) + before;
        if (real_of(sides[0]) == 0 && real_of(sides[1]) == 0 && sides[0].type != VALUE_TEXT &&
            sides[1].type != VALUE_TEXT)
            continue;
        struct value *kept = changes->values.items + kept_count++ * changes->column_count;
        memmove(kept, table_row(changes, row), changes->column_count * sizeof *kept);
        for (struct value *side = kept + before; side < kept + before + 2; side++)
            *side = side->type ? *side : value_text("-");
        g_autofree char *name = is_of_metrics ? words_of_name(text_or(*kept, "")) : NULL;
        *kept = name ? table_keep_text(changes, name) : *kept;
    }
    changes->values.count = kept_count * changes->column_count;
}

void add_comparison(struct report *report, const struct part *part)
{
    if (!report->before.name)
        return;
    const char *name = part->analysis->name;
    const struct table *earlier = subject_table(&report->before, name),
                       *later = subject_table(&report->run, name);
    bool has_earlier = section_can_show(report, name, earlier),
         has_later = section_can_show(report, name, later);
    if (earlier->failure || later->failure || (!has_earlier && !has_later))
        return;
    CLEANUP(table_release) struct table before = {0};
    CLEANUP(table_release) struct table after = {0};
    CLEANUP(table_release) struct table changes = {0};
    table_copy_columns(&before, earlier, (const char *const *)part->columns);
    table_copy_columns(&after, later, (const char *const *)part->columns);
    g_autoptr(GPtrArray) regressions = g_ptr_array_new_with_free_func(g_free);
    comparison_fill(
        &(struct comparison){&before, &after, time_of(&report->before).number, NOTABLE_CHANGE},
        &changes, regressions);
    bool is_of_metrics = table_find_column(&changes, "metric") == 0,
         is_single = has_one_measure(&changes),
         is_sorted =
             is_single && !is_of_metrics && table_depth_column(&changes) == changes.column_count;
    tidy_rows(&changes, is_of_metrics);
    if (!table_row_count(&changes))
        return;
    if (is_sorted)
        table_sort_rows(&changes, compare_changes,
                        &(size_t){table_find_column(&changes, "before")});

    g_autoptr(GPtrArray) shown = g_ptr_array_new();
    for (size_t at = 0; at < changes.column_count; at++) {
        if (!is_single || !g_str_equal(changes.columns[at].name, "column"))
            g_ptr_array_add(shown, (char *)changes.columns[at].name);
    }
    g_ptr_array_add(shown, NULL);
    g_autofree char *subject = words_of_name(name),
                    *title = g_strconcat(subject, ", before and after", NULL);
    g_autoptr(GString) text = g_string_new(NULL);
    if (is_sorted)
        g_string_printf(text, "The column %s, with the largest change first. ",
                        text_or(table_cell(&changes, 0, "column"), ""));
    g_string_append(text, "A verdict needs a change of 5% that is more than noise.");
    if (MAX(table_row_count(earlier), table_row_count(later)) == MOST_SORTED_ROWS)
        g_string_append_printf(text, " Only each run's first %d rows are compared.",
                               MOST_SORTED_ROWS);
    struct block *block = section_add_block(report, part, BLOCK_TABLE, title, text->str);
    block->whole_count = table_row_count(&changes);
    block->is_by_columns = is_of_metrics;
    changes.values.count =
        MIN(block->whole_count, MAX(part->most_rows, MOST_KEPT_ROWS)) * changes.column_count;
    table_copy_columns(&block->table, &changes, (const char *const *)shown->pdata);
}
