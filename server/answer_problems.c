/* The problems that pass the viewer's filters, and one of them with its stacks and its lines. */
#include "analysis/check/check.h"
#include "analysis/check/source_lines.h"
#include "server/job.h"

enum {
    MOST_LISTED = 500,
    PREVIEW_REACH = 1, /* in lines, each way */
    LONGEST_PREVIEW_BYTES = 240,
};

static const struct problems *kept_problems(struct job *job, GError **error)
{
    static struct problems *problems;
    static const char *kept_for;
    struct selection selection;
    if (problems && kept_for == job->question.ranks)
        return problems;
    g_clear_pointer(&problems, problems_free);
    kept_for = job->question.ranks;
    job->question.from_ns = job->question.to_ns = 0;
    job_shield(job, true);
    if (job_selection(job, &selection, error))
        problems = check_run(job->timeline, &selection, NULL, error);
    job_shield(job, false);
    return problems;
}

static bool mentions(const struct listed_problem *problem, const char *text)
{
    for (size_t at = 0; at < problem->is.location_count; at++) {
        const struct problem_location *location = &problem->is.locations[at];
        for (size_t depth = 0; depth < location->frame_count; depth++) {
            const struct problem_frame *frame = &location->frames[depth];
            g_autofree char *place =
                g_strdup_printf("%s %s:%u", frame->function, frame->file, frame->line);
            if (strcasestr(place, text))
                return true;
        }
    }
    return strcasestr(problem->is.message, text) || strcasestr(problem->is.kind, text) ||
           g_str_equal(problem->id, text);
}

static bool passes(const struct listed_problem *problem, const struct question *question)
{
    const char *severity = question->only.severity, *state = question->only.state;
    return (!severity || g_str_equal(severity, severity_names[problem->is.severity])) &&
           (!state || g_str_equal(state, state_names[problem->state]) ||
            (g_str_equal(state, "open") && problem_is_open(problem))) &&
           (!question->only.kind || g_str_equal(question->only.kind, problem->is.kind)) &&
           (!question->only.text || mentions(problem, question->only.text));
}

static void add_preview(struct table *preview, const struct table *frames, size_t row,
                        struct source_lines *lines)
{
    int64_t middle = table_cell(frames, row, "line").number;
    for (int64_t line = MAX(middle - PREVIEW_REACH, 1); middle && line <= middle + PREVIEW_REACH;
         line++) {
        const char *text =
            source_line(lines, text_or(table_cell(frames, row, "file"), NULL), (uint32_t)line);
        if (!text)
            continue;
        g_autoptr(GString) spaced =
            g_string_new_len(text, (gssize)strnlen(text, LONGEST_PREVIEW_BYTES));
        g_string_replace(spaced, "\t", "    ", 0);
        g_autofree char *plain = printable_text(spaced->str, -1);
        TABLE_ADD_ROW(preview, value_number(VALUE_ID, (int64_t)row), value_number(VALUE_ID, line),
                      table_keep_text(preview, plain));
    }
}

/* A fixed problem's lines are those of an earlier source. */
static void put_details(struct job *job, const struct problems *problems, size_t index)
{
    static const struct column columns[] = {
        {"row", VALUE_ID}, {"line", VALUE_ID}, {"text", VALUE_TEXT}};
    g_auto(GStrv) roots = job_roots(job);
    CLEANUP(source_lines_release) struct source_lines lines = {job->timeline, roots};
    CLEANUP(table_release) struct table frames = {0};
    CLEANUP(table_release) struct table preview = TABLE_OF(columns);
    problem_add_frames(&frames, problems, index);
    for (size_t row = 0; row < table_row_count(&frames); row++) {
        if (!table_cell(&frames, row, "frame").number &&
            problems->list.items[index].state != STATE_FIXED)
            add_preview(&preview, &frames, row, &lines);
    }
    put_number(job->answer, "opened", (int64_t)index + 1);
    put_table(job->answer, "frames", &frames);
    put_table(job->answer, "preview", &preview);
}

static void put_summary(struct job *job, const struct problems *problems)
{
    static const struct column columns[] = {{"text", VALUE_TEXT}};
    CLEANUP(table_release) struct table kinds = TABLE_OF(columns);
    CLEANUP(table_release) struct table doubts = TABLE_OF(columns);
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    EACH_PROBLEM (problem, problems) {
        if (g_hash_table_add(seen, (char *)problem->is.kind))
            table_add(&kinds, value_text(problem->is.kind));
    }
    for (guint at = 0; at < problems->doubts->len; at++)
        table_add(&doubts, value_text(problems->doubts->pdata[at]));
    g_autofree char *headline = problems_headline(problems), *account = problems_account(problems);
    put_table(job->answer, "kinds", &kinds);
    put_table(job->answer, "doubts", &doubts);
    put_text(job->answer, "headline", headline);
    put_text(job->answer, "account", account);
    put_number(job->answer, "whole_count", (int64_t)problems->list.count);
}

bool answer_problems(struct job *job, GError **error)
{
    const struct problems *problems = kept_problems(job, error);
    if (!problems)
        return false;
    CLEANUP(table_release) struct table page = {0};
    size_t count = 0, opened = 0;
    for (size_t index = 0; index < problems->list.count; index++) {
        if (!passes(&problems->list.items[index], &job->question) || count++ >= MOST_LISTED)
            continue;
        problem_add_row(&page, problems, index);
        opened = count == 1 || (int64_t)index + 1 == job->question.row ? index : opened;
    }
    if (count)
        put_details(job, problems, opened);
    put_table(job->answer, "page", &page);
    put_number(job->answer, "row_count", (int64_t)count);
    put_summary(job, problems);
    return true;
}
