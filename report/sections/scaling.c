/* A study: how the efficiencies change with the threads, and what stops scaling. */
#include "analysis/table/reshape.h"
#include "analysis/words.h"
#include "report/sections/sections.h"

#define LEAST_LOST_SHARE 0.001

void block_name_axes(struct block *block, struct column along, struct column up)
{
    table_add_column(&block->table, (struct column){"Series", VALUE_TEXT});
    table_add_column(&block->table, along);
    table_add_column(&block->table, up);
}

/* Runs without useful time come last. */
static size_t largest_run(const struct table *scaling)
{
    size_t row = table_row_count(scaling) - 1;
    while (row && !table_cell(scaling, row, "threads").type)
        row--;
    return row;
}

void add_scaling_verdict(struct report *report, const struct part *part)
{
    static const char *const grades[] = {"", "It scales well", "It scales fairly",
                                         "It scales poorly"};
    const struct table *scaling = &report->scaling;
    if (!table_row_count(scaling))
        return;
    CLEANUP(table_release) struct table words = {0};
    size_t last = largest_run(scaling);
    struct value fewest = table_cell(scaling, 0, "threads"),
                 most = table_cell(scaling, last, "threads"),
                 speedup = table_cell(scaling, last, "speedup");
    bool grows = most.number > fewest.number && speedup.type;
    double growth = grows ? real_of(most) / real_of(fewest) : 1;
    enum tone tone = grows ? tone_of_efficiency(speedup.real / growth) : TONE_PLAIN;
    g_autofree char *title =
        grows ? g_strdup_printf("%s: a speed-up of %.2f on %s times the threads", grades[tone],
                                speedup.real, kept_words(&words, value_real(growth)))
              : g_strdup("These runs do not differ in their threads");
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "Taken as %s scaling, from %s to %s threads.",
                    text_or(table_cell(scaling, 0, "scaling"), ""), kept_words(&words, fewest),
                    kept_words(&words, most));
    if (grows && real_of(table_cell(&report->losses, 0, "lost_share")) >= 0.01)
        g_string_append_printf(text, " The most is lost in %s: %s of the largest run.",
                               table_cell(&report->losses, 0, "name").text,
                               kept_words(&words, table_cell(&report->losses, 0, "lost_share")));
    section_add_block(report, part, BLOCK_VERDICT, title, text->str)->tone = tone;
    for (guint at = 0; at < report->incomplete_runs->len; at++) {
        g_autofree char *warning =
            g_strdup_printf("%s is incomplete, so its times may be too short.",
                            (char *)report->incomplete_runs->pdata[at]);
        document_add(&report->document, BLOCK_WARNING, NULL, warning);
    }
}

static void add_line(struct block *plot, const struct table *scaling, const char *column)
{
    g_autofree char *name = words_of_name(column);
    for (size_t row = 0; row <= largest_run(scaling); row++) {
        if (table_cell(scaling, row, column).type)
            TABLE_ADD_ROW(&plot->table, table_keep_text(&plot->table, name),
                          table_cell(scaling, row, "threads"), table_cell(scaling, row, column));
    }
}

static void add_plots(struct report *report)
{
    const struct table *scaling = &report->scaling;
    struct value fewest = table_cell(scaling, 0, "threads"),
                 most = table_cell(scaling, largest_run(scaling), "threads");
    if (most.number <= fewest.number)
        return;
    struct block *plot = document_add(&report->document, BLOCK_PLOT, "Speed-up", NULL);
    block_name_axes(plot, (struct column){"Threads", VALUE_COUNT},
                    (struct column){"Speed-up", VALUE_REAL});
    plot->is_log[0] = plot->is_log[1] = true;
    add_line(plot, scaling, "speedup");
    TABLE_ADD_ROW(&plot->table, value_text("Ideal"), fewest, value_real(1));
    TABLE_ADD_ROW(&plot->table, value_text("Ideal"), most,
                  value_real(real_of(most) / real_of(fewest)));

    plot = document_add(&report->document, BLOCK_PLOT, "Efficiencies by threads", NULL);
    block_name_axes(plot, (struct column){"Threads", VALUE_COUNT},
                    (struct column){"Efficiency", VALUE_RATIO});
    plot->is_log[0] = true;
    const char *const *names = NAMES("global_efficiency", "load_balance",
                                     "communication_efficiency", "computation_scalability");
    for (; *names; names++)
        add_line(plot, scaling, *names);
}

void add_scaling(struct report *report, const struct part *part)
{
    const struct table *scaling = &report->scaling;
    size_t run_count = MIN(table_row_count(scaling), MOST_COLUMNS - 1);
    if (!run_count)
        return;
    struct block *block = section_add_block(
        report, part, BLOCK_TABLE, "Efficiencies over ranks and threads",
        "A column for each run, named by its ranks and each rank's threads. The first is the "
        "reference. Global efficiency is parallel efficiency times computation scalability.");
    block->is_by_columns = block->is_graded = true;
    block->most_rows = part->most_rows ? part->most_rows : MOST_KEPT_ROWS;
    struct table *table = &block->table;
    table_add_column(table, (struct column){"Ranks x threads", VALUE_TEXT});
    for (size_t run = 0; run < run_count; run++) {
        double ranks = real_of(table_cell(scaling, run, "ranks")),
               threads = real_of(table_cell(scaling, run, "threads"));
        g_autofree char *name = g_strdup_printf("%.0f x %.3g", ranks, threads / MAX(ranks, 1));
        table_add_column(table, (struct column){table_keep_text(table, name).text, VALUE_RATIO});
    }
    for (size_t column = table_find_column(scaling, "measured_s"); column < scaling->column_count;
         column++) {
        if (!column_says_something(scaling, column, run_count))
            continue;
        g_autofree char *name = column_title(&scaling->columns[column]);
        struct value values[MOST_COLUMNS] = {value_text(name)};
        for (size_t run = 0; run < run_count; run++)
            values[1 + run] = table_row(scaling, run)[column];
        table_add_copy(table, values);
    }
    add_plots(report);
    table_copy_columns(&document_add(&report->document, BLOCK_TABLE, "The runs", NULL)->table,
                       scaling, NAMES("run", "ranks", "threads", "measured_s"));
}

void add_scaling_losses(struct report *report, const struct part *part)
{
    /* The largest run's come first, with the largest loss at their head. */
    struct table first = report->losses;
    size_t count = 0;
    while (real_of(table_cell(&first, count, "lost_share")) >= LEAST_LOST_SHARE &&
           table_cell(&first, count, "run").text == table_cell(&first, 0, "run").text)
        count++;
    if (!count)
        return;
    first.values.count = count * first.column_count;
    struct block *block = section_add_block(
        report, part, BLOCK_TABLE, "What stops scaling",
        "A thread's mean time in each function and call of the largest run, beside what perfect "
        "scaling from the smallest would give.");
    table_copy_columns(
        &block->table, &first,
        NAMES("name", "kind", "lost_share", "lost_s", "time_s", "ideal_s", "scalability"));
    block->name = g_strdup("scaling_losses");
    block->bars = g_strdup("lost_share");
}
