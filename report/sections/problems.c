/* What trace-check finds. */
#include "analysis/check/check.h"
#include "analysis/words.h"
#include "report/sections/sections.h"

static struct problems *check(struct report *report)
{
    CLEANUP(table_release) struct table failed = {0};
    struct problems *problems =
        check_run(report->run.timeline, report->run.selection, NULL, &failed.failure);
    section_can_show(report, "problems", &failed);
    return problems;
}

static struct block *add_list(struct report *report, const struct part *part,
                              const struct problems *problems, size_t count, const char *text)
{
    g_autofree char *title = problems_headline(problems);
    struct block *block = section_add_block(report, part, BLOCK_PROBLEMS, title, text);
    block->name = g_strdup("problems");
    block->whole_count = count;
    for (size_t index = 0; index < MIN(count, MAX(part->most_rows, MOST_KEPT_ROWS)); index++)
        problem_add_row(&block->table, problems, index);
    return block;
}

void add_errors(struct report *report, const struct part *part)
{
    g_autoptr(Problems) problems = check(report);
    size_t count = problems ? problems_count_open(problems, SEVERITY_ERROR) : 0;
    if (count)
        add_list(report, part, problems, count, NULL);
}

void add_problems(struct report *report, const struct part *part)
{
    g_autoptr(Problems) problems = check(report);
    if (!problems || !problems->has_looked[FINDER_MPI])
        return;
    g_autofree char *headline = problems_headline(problems), *account = problems_account(problems),
                    *both = g_strconcat(headline, ". ", account, NULL);
    if (problems->list.count) {
        struct block *block = add_list(report, part, problems, problems->list.count, account);
        for (size_t index = 0; index < table_row_count(&block->table); index++)
            problem_add_frames(&block->source, problems, index);
    } else {
        document_add(&report->document, BLOCK_PARAGRAPH, NULL, both);
    }
    for (guint at = 0; at < problems->doubts->len; at++) {
        g_autofree char *doubt = words_of_sentence(problems->doubts->pdata[at]);
        document_add(&report->document, BLOCK_WARNING, NULL, doubt);
    }
}
