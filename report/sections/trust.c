/* How far the report can be trusted. */
#include "analysis/table/reshape.h"
#include "analysis/words.h"
#include "report/sections/sections.h"

static const struct check {
    const char *metric;
    bool is_fault; /* unless it is 0 */
    const char *meaning;
} checks[] = {
    {"complete", false, "whether every rank's file is there, finished and intact"},
    {"disturbed", false, "what slowed this run, so that its times are not the program's own"},
    {"missing_ranks", true, "ranks with no readable file"},
    {"unfinished_ranks", true, "ranks that were killed, still run, or stopped recording"},
    {"damaged_blocks", true, "damaged stretches, whose time is neither MPI nor computing"},
    {"calls_in_progress", true, "calls that never returned"},
    {"unrecorded_calls", false, "calls made from inside another call"},
    {"folded_polls", false, "failed polls whose time may be estimated"},
    {"summed_calls", true, "calls of which a full file kept only totals"},
    {"unpaired_regions", true, "regions with only a begin or an end"},
    {"matched_messages", false, "messages with both ends"},
    {"unmatched_messages", true, "messages with one end, whose waits are not known"},
    {"uncertain_messages", true, "messages that were matched by their times, after damage"},
    {"ambiguous_messages", true, "messages of which MPI hides the partner"},
    {"backward_messages", true, "messages that seem to arrive before they were sent"},
    {"paused_messages", false, "messages with one end in a pause"},
    {"matched_collectives", false, "collectives in which every member made the same call"},
    {"unmatched_collectives", true, "the other collectives"},
    {"clocks", false, "machines, whose clocks are corrected"},
    {"unlinked_clocks", true, "machines with too little traffic to correct their clocks"},
    {"clock_error_s", false, "the most by which times on two machines can be off"},
    {"moved_calls", false, "calls made to end later, so that no message arrives too early"},
    {"problem", false, "a bad file"},
};

static struct check check_of(const char *metric)
{
    for (size_t at = 0; at < G_N_ELEMENTS(checks); at++) {
        if (g_str_equal(metric, checks[at].metric))
            return checks[at];
    }
    return (struct check){0};
}

/* Returns whether there were any. */
static bool add_faults(struct report *report, struct subject *run)
{
    const struct table *summary = subject_table(run, "summary");
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t row = 0; row < table_row_count(summary); row++) {
        const struct value *values = table_row(summary, row);
        if (!check_of(values[0].text).is_fault || !values[1].number)
            continue;
        g_autofree char *count = words_of_value(values[1]),
                        *name = g_strdelimit(g_strdup(values[0].text), "_", ' ');
        char *plural =
            g_str_has_suffix(name, "progress") ? strchr(name, ' ') - 1 : strrchr(name, 's');
        if (values[1].number == 1)
            memmove(plural, plural + 1, strlen(plural));
        g_string_append_printf(text, "%s%s %s", text->len ? ", " : "", count, name);
    }
    if (!text->len)
        g_string_append(text, text_or(subject_metric(run, "summary", "problem"), ""));
    if (!text->len)
        return false;
    g_string_prepend(text, run == &report->before ? "The earlier run has gaps: "
                                                  : "The figures cover only what was recorded: ");
    document_add(&report->document, BLOCK_WARNING, NULL, g_string_append_c(text, '.')->str);
    return true;
}

static void add_disturbance(struct report *report, struct subject *run)
{
    struct value cause = subject_metric(run, "summary", "disturbed");
    if (cause.type != VALUE_TEXT)
        return;
    g_autofree char *text = g_strdup_printf(
        "%s was disturbed (%s), so its times are not the program's own.", run->name, cause.text);
    document_add(&report->document, BLOCK_WARNING, NULL, text);
}

static bool add_all_warnings(struct report *report)
{
    bool has_faults = add_faults(report, &report->run);
    add_disturbance(report, &report->run);
    if (report->before.name) {
        add_faults(report, &report->before);
        add_disturbance(report, &report->before);
    }
    for (char **note = report->notes; note && *note; note++)
        document_add(&report->document, BLOCK_WARNING, NULL, *note);
    return has_faults;
}

void add_warnings(struct report *report, G_GNUC_UNUSED const struct part *part)
{
    add_all_warnings(report);
}

void add_trust(struct report *report, const struct part *part)
{
    static const struct column columns[] = {
        {"check", VALUE_TEXT, ""}, {"value", VALUE_MIXED, ""}, {"meaning", VALUE_TEXT, ""}};
    bool has_faults = add_all_warnings(report),
         is_sampled = table_row_count(subject_table(&report->run, "functions"));
    g_autofree char *text = g_strconcat(
        has_faults ? "" : "Nothing is missing from the recording. ",
        "The times of MPI calls are measured. ",
        is_sampled ? "Those of functions, lines and loops are estimated from samples, so a few "
                     "milliseconds say little. A loop's cycles and gains come from a model. "
                   : "There are no samples, and so no times of functions, lines or loops. ",
        "One run does not show how much times vary.", NULL);
    document_add(&report->document, BLOCK_PARAGRAPH, NULL, text);
    struct block *block =
        section_add_block(report, part, BLOCK_TABLE, "Checks",
                          "Of the whole recording. Those that gave 0 are left out.");
    block->table = TABLE_OF(columns);
    block->is_by_columns = true;
    block->most_rows = part->most_rows ? part->most_rows : MOST_KEPT_ROWS;
    const struct table *summary = subject_table(&report->run, "summary");
    for (size_t row = 0; row < table_row_count(summary); row++) {
        const struct value *values = table_row(summary, row);
        struct check check = check_of(values[0].text);
        g_autofree char *name = words_of_name(values[0].text);
        if (check.metric && (values[1].type == VALUE_TEXT || real_of(values[1]) != 0))
            table_add_copy(&block->table, (struct value[]){value_text(name), values[1],
                                                           value_text(check.meaning)});
    }
}
