/* How well the run went, in a sentence, in findings and in factors. */
#include "analysis/profile/efficiency.h"
#include "analysis/words.h"
#include "report/sections/sections.h"

static const struct column figure_columns[] = {{"figure", VALUE_TEXT, ""},
                                               {"value", VALUE_MIXED, ""}};

void block_add_figure(struct block *block, const char *label, struct value value)
{
    block->table.columns = figure_columns;
    block->table.column_count = G_N_ELEMENTS(figure_columns);
    if (value.type)
        TABLE_ADD_ROW(&block->table, value_text(label), value);
}

static struct value figure(struct subject *run, const char *metric)
{
    return subject_metric(run, "summary", metric);
}

/* Efficiencies say nothing of one thread that has nobody to wait for. */
static bool is_serial(struct subject *run)
{
    struct value efficiency = figure(run, "parallel_efficiency");
    return run->timeline->rank_count == 1 &&
           subject_metric(run, "efficiency", "threads").number <= 1 &&
           (!efficiency.type || efficiency.real > 0.99);
}

static const char *largest_loss(struct subject *run)
{
    static const char *const losses[][2] = {
        {"load_balance", "uneven work"},
        {"serialization_efficiency", "ranks or threads waiting for each other in turn"},
        {"transfer_efficiency", "moving data"},
        {"communication_efficiency", "communication"},
    };
    size_t count = G_N_ELEMENTS(losses) - (figure(run, "transfer_efficiency").type != 0), worst = 0;
    for (size_t at = 1; at < count; at++) {
        struct value factor = figure(run, losses[at][0]);
        worst = factor.type && factor.real < figure(run, losses[worst][0]).real ? at : worst;
    }
    return losses[worst][1];
}

static void append_size(GString *text, struct subject *run, struct table *words)
{
    struct value ranks = figure(run, "ranks"),
                 threads = subject_metric(run, "efficiency", "threads");
    g_string_append_printf(text, "%s on ", kept_words(words, figure(run, "elapsed_s")));
    if (run->timeline->rank_count == 1)
        g_string_append(text, "one process");
    else
        g_string_append_printf(text, "%s rank%s", kept_words(words, ranks),
                               ranks.number == 1 ? "" : "s");
    if (threads.number > ranks.number)
        g_string_append_printf(text, " with %s threads in all", kept_words(words, threads));
    g_string_append(text, ".");
}

static void append_best_gain(GString *text, const struct table *findings, struct table *words)
{
    if (!table_row_count(findings))
        return;
    g_autofree char *name =
        g_strdelimit(g_strdup(table_cell(findings, 0, "finding").text), "_", ' ');
    g_string_append_printf(text, " The first finding, %s, is worth up to %s.", name,
                           kept_words(words, table_cell(findings, 0, "saving_s")));
}

/* Ranks that share a core, or run a slow loop, can all be busy: so a large gain comes first. */
static char *headline(struct subject *run, struct value efficiency, enum tone *tone)
{
    static const char *const grades[] = {"", "Efficient", "Room to improve", "Inefficient"};
    double gain = real_of(table_cell(subject_table(run, "findings"), 0, "share"));
    *tone = efficiency.type ? tone_of_efficiency(efficiency.real) : TONE_PLAIN;
    if (tone_of_efficiency(1 - gain) > MAX(*tone, TONE_GOOD)) {
        *tone = tone_of_efficiency(1 - gain);
        return g_strdup_printf("%s: one fix could save up to %.0f%% of the time", grades[*tone],
                               100 * gain);
    }
    return efficiency.type  ? g_strdup_printf("%s: %.0f%% of the time goes into computing",
                                              grades[*tone], 100 * efficiency.real)
           : is_serial(run) ? g_strdup("A serial run: its speed is that of its own code")
                            : g_strdup("There is too little to judge its efficiency");
}

void add_verdict(struct report *report, const struct part *part)
{
    struct subject *run = &report->run;
    const struct timeline_trust *trust = &run->timeline->header.trust;
    CLEANUP(table_release) struct table words = {0};
    struct value efficiency =
        is_serial(run) ? (struct value){0} : figure(run, "parallel_efficiency");
    bool is_cut_short = trust->unfinished_ranks > trust->full_finished_ranks;
    enum tone tone = TONE_POOR;
    g_autofree char *title =
        is_cut_short ? g_strdup("The run did not finish") : headline(run, efficiency, &tone);
    g_autoptr(GString) text = g_string_new(is_cut_short ? "It was recorded for " : "It took ");
    append_size(text, run, &words);
    if (efficiency.type && efficiency.real < 0.95 && !is_cut_short)
        g_string_append_printf(text, " Most of the lost efficiency is from %s.", largest_loss(run));
    if (!is_cut_short)
        append_best_gain(text, subject_table(run, "findings"), &words);

    struct block *block = section_add_block(report, part, BLOCK_VERDICT, title, text->str);
    block->tone = tone;
    block_add_figure(block, "Elapsed", figure(run, "elapsed_s"));
    if (is_serial(run))
        return;
    block_add_figure(block, "Ranks", figure(run, "ranks"));
    block_add_figure(block, "Parallel efficiency", efficiency);
    if (!lacks_mpi(run->timeline))
        block_add_figure(block, "MPI calls", figure(run, "calls"));
    if (!figure(run, "messages").number)
        return;
    block_add_figure(block, "Messages", figure(run, "messages"));
    block_add_figure(block, "Sent", figure(run, "message_bytes"));
}

void add_findings(struct report *report, const struct part *part)
{
    const struct table *findings = subject_table(&report->run, "findings");
    if (section_can_show(report, "findings", findings)) {
        struct block *block = section_add_block(
            report, part, BLOCK_FINDINGS, "What to fix",
            "Each gain is an estimate for that fix alone, so they do not add up.");
        table_copy_columns(&block->table, findings, NULL);
        block->name = g_strdup("findings");
        block->bars = g_strdup("saving_s");
    } else if (!findings->failure) {
        document_add(&report->document, BLOCK_PARAGRAPH, NULL,
                     "Nothing was found that would save 5% of the run.");
    }
}

void add_efficiency(struct report *report, const struct part *part)
{
    static const struct column columns[] = {{"factor", VALUE_TEXT, ""},
                                            {"value", VALUE_RATIO, ""},
                                            {"meaning", VALUE_TEXT, ""},
                                            {"depth", VALUE_ID, "", COLUMN_DEPTH}};
    const struct table *tree = subject_table(&report->run, "efficiency");
    if (!section_can_show(report, "efficiency", tree) || is_serial(&report->run) ||
        !table_cell(tree, 0, "value").type)
        return;
    struct block *block =
        section_add_block(report, part, BLOCK_FACTORS, "Efficiencies",
                          "Each factor is the product of those under it. Above 80% is good.");
    block->name = g_strdup("efficiency");
    block->bars = g_strdup("value");
    block->table = TABLE_OF(columns);
    /* One process has no network, and no share of MPI apart from that of its threads. */
    bool is_alone = report->run.timeline->rank_count == 1;
    size_t count = MIN(is_alone ? SERIALIZATION_EFFICIENCY : FACTORS,
                       part->most_rows ? part->most_rows : FACTORS);
    for (size_t row = 0; row < MIN(count, table_row_count(tree)); row++) {
        g_autofree char *name = words_of_name(table_cell(tree, row, "metric").text);
        if (table_cell(tree, row, "value").type == VALUE_RATIO)
            TABLE_ADD_ROW(&block->table, table_keep_text(&block->table, name),
                          table_cell(tree, row, "value"),
                          table_keep_text(&block->table, table_cell(tree, row, "meaning").text),
                          table_cell(tree, row, "depth"));
    }
}
