#include "analysis/findings/overview.h"

#include "analysis/registry.h"
#include "analysis/table/writers.h"
#include "analysis/units.h"

enum {
    SHOWN_FINDINGS = 3,
    FINDINGS_LINES = 9, /* after which no further one begins */
};

static bool says_something(const struct value *metric)
{
    static const char *const always[] = {"elapsed_s", "unmatched_messages", NULL};
    static const char *const never[] = {"measured_s",   "matched_messages", "matched_collectives",
                                        "folded_polls", "message_bytes",    NULL};
    if (g_strv_contains(always, metric[0].text))
        return true;
    return !g_strv_contains(never, metric[0].text) && metric[1].type != VALUE_UNKNOWN &&
           (metric[1].type == VALUE_RATIO ||
            metric[1].number > g_str_equal(metric[0].text, "clocks"));
}

size_t overview_write_finding(const struct table *findings, size_t row, FILE *out)
{
    struct value site = table_cell(findings, row, "site");
    g_autofree char *saving = units_format_duration(table_cell(findings, row, "saving_s").number);
    g_autofree char *from = units_format_duration(table_cell(findings, row, "from_s").number);
    g_autofree char *to = units_format_duration(table_cell(findings, row, "to_s").number);
    g_autofree char *number = g_strdup_printf("%zu. ", row + 1);
    g_autofree char *lead =
        g_strdup_printf("%s%s%s, from %s to %s: up to %s (%.0f%%) to gain",
                        table_cell(findings, row, "finding").text, site.type ? " at " : "",
                        site.type ? site.text : "", from, to, saving,
                        100 * table_cell(findings, row, "share").real);
    g_autofree char *text = g_strconcat(table_cell(findings, row, "evidence").text, ". ",
                                        table_cell(findings, row, "advice").text, NULL);
    size_t line_count = write_wrapped(out, number, lead);
    return line_count + write_wrapped(out, "   ", text);
}

bool overview_write(const struct timeline *timeline, const struct selection *selection, FILE *out,
                    GError **error)
{
    CLEANUP(table_release) struct table summary = {0};
    CLEANUP(table_release) struct table findings = {0};
    if (!analysis_run(analysis_find("summary", NULL), timeline, selection, &summary, error) ||
        !analysis_run(analysis_find("findings", NULL), timeline, selection, &findings, error))
        return false;
    size_t count = 0;
    for (size_t row = 0; row < table_row_count(&summary); row++) {
        if (says_something(table_row(&summary, row)))
            memmove(summary.values.items + 2 * count++, table_row(&summary, row),
                    2 * sizeof(struct value));
    }
    summary.values.count = 2 * count;
    table_write_text(&summary, out);

    count = table_row_count(&findings);
    fputs(count ? "\n" : "\nNothing was found that would save 5% of the run.\n", out);
    size_t shown = 0;
    for (size_t lines = 0; shown < MIN(count, SHOWN_FINDINGS) && lines < FINDINGS_LINES; shown++)
        lines += overview_write_finding(&findings, shown, out);
    if (count > shown)
        fprintf(out, "--table findings has %zu more.\n", count - shown);
    return true;
}
