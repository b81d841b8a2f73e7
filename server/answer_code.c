/* A source file with the time on its lines, and a loop with its instructions. */
#include "analysis/cqa/notes.h"
#include "analysis/registry.h"
#include "analysis/source/fingerprints.h"
#include "analysis/table/reshape.h"
#include "formats/text_mark.h"
#include "server/kept.h"

static const struct table *kept_lines(struct job *job, GError **error)
{
    static struct table lines;
    static const char *kept_for;
    static bool is_kept;
    struct selection selection;
    if (is_kept && kept_for == job->question.ranks)
        return &lines;
    table_release(&lines);
    lines = (struct table){0};
    kept_for = job->question.ranks;
    job_shield(job, true);
    is_kept = job_selection(job, &selection, error) &&
              analysis_run(analysis_find("lines", NULL), job->timeline, &selection, &lines, error);
    job_shield(job, false);
    return is_kept ? &lines : NULL;
}

static void put_times(struct job *job, const struct table *lines, const char *path)
{
    static const struct column columns[] = {{"line", VALUE_ID}, {"time", VALUE_TIME}};
    CLEANUP(table_release) struct table times = TABLE_OF(columns);
    int64_t all_ns = 0;
    for (size_t row = 0; row < table_row_count(lines); row++) {
        all_ns += table_cell(lines, row, "self_s").number +
                  table_cell(lines, row, "self_off_cpu_s").number;
        if (g_str_equal(text_or(table_cell(lines, row, "file"), ""), path))
            TABLE_ADD_ROW(
                &times, table_cell(lines, row, "line"),
                value_number(VALUE_TIME, table_cell(lines, row, "total_s").number +
                                             table_cell(lines, row, "total_off_cpu_s").number));
    }
    put_table(job->answer, "times", &times);
    put_number(job->answer, "all_ns", all_ns);
}

bool answer_source(struct job *job, GError **error)
{
    const struct question *question = &job->question;
    g_auto(GStrv) roots = job_roots(job);
    CLEANUP(source_file_release) struct source_file file = {0};
    const struct table *lines;
    if (!source_find(&file, job->timeline, question->path ? question->path : "",
                     (uint32_t)question->line, roots, error) ||
        !(lines = kept_lines(job, error)))
        return false;
    g_autofree char *path = printable_text(file.path, -1);
    put_text(job->answer, "path", path);
    put_text(job->answer, "doubt", fingerprints_doubt(job->timeline, &file));
    put_times(job, lines, file.recorded_path);
    if (g_strcmp0(path, question->name) == 0)
        return true;
    size_t mark_bytes = text_mark_bytes(file.text, file.size_bytes);
    g_autofree char *text =
        g_utf8_make_valid(file.text + mark_bytes, (gssize)(file.size_bytes - mark_bytes));
    put_text(job->answer, "text", text);
    return true;
}

static bool is_asked_loop(const struct question *question, const struct table *table, size_t row)
{
    const struct value *last = table_row(table, row) + table->column_count - 1;
    return !g_strcmp0(text_or(last[-1], NULL), question->path) &&
           !g_strcmp0(text_or(*last, NULL), question->name);
}

static int compare_pressure(const void *left, const void *right, G_GNUC_UNUSED void *data)
{
    double one = ((const struct value *)left)[1].real,
           other = ((const struct value *)right)[1].real;
    return (one < other) - (one > other);
}

/* `ports` is such as `1 FP1, 0.5 ALU0/ALU1`: cycles that any one unit of the set may take. */
static void add_pressure(struct table *pressure, const char *ports)
{
    g_auto(GStrv) uses = g_strsplit(ports, ", ", -1);
    for (char **use = uses, *names; *use; use++) {
        double cycles = g_ascii_strtod(*use, &names);
        g_auto(GStrv) units = g_strsplit(g_strchug(names), "/", -1);
        for (char **unit = units; *unit; unit++) {
            size_t row = 0;
            while (row < table_row_count(pressure) &&
                   !g_str_equal(table_row(pressure, row)->text, *unit))
                row++;
            if (row == table_row_count(pressure))
                TABLE_ADD_ROW(pressure, table_keep_text(pressure, *unit), value_real(0));
            pressure->values.items[2 * row + 1].real += cycles / g_strv_length(units);
        }
    }
}

static void put_listing(struct job *job, const struct table *all)
{
    static const struct column columns[] = {{"unit", VALUE_TEXT}, {"cycles", VALUE_REAL}};
    CLEANUP(table_release) struct table instructions = {all->columns, all->column_count};
    CLEANUP(table_release) struct table pressure = TABLE_OF(columns);
    for (size_t row = 0; row < table_row_count(all); row++) {
        if (is_asked_loop(&job->question, all, row))
            add_pressure(
                &pressure,
                text_or(table_add_copy(&instructions, table_row(all, row))[INSTRUCTION_PORTS], ""));
    }
    table_sort_rows(&pressure, compare_pressure, NULL);
    put_table(job->answer, "instructions", &instructions);
    put_table(job->answer, "pressure", &pressure);
}

static void put_advice(struct job *job, const struct table *all)
{
    static const struct column columns[] = {
        {"lead", VALUE_TEXT}, {"text", VALUE_TEXT}, {"file", VALUE_TEXT}, {"line", VALUE_ID}};
    CLEANUP(table_release) struct table advice = TABLE_OF(columns);
    for (size_t row = 0; row < table_row_count(all); row++) {
        const struct value *own = table_row(all, row);
        g_autofree char *lead = is_asked_loop(&job->question, all, row) ? advice_lead(own) : NULL;
        if (lead)
            TABLE_ADD_ROW(&advice, table_keep_text(&advice, lead), own[ADVICE_TEXT],
                          own[ADVICE_FILE], own[ADVICE_LINE]);
    }
    put_table(job->answer, "advice", &advice);
}

/* Without a name, it is the hottest. */
bool answer_loop(struct job *job, GError **error)
{
    static struct results results;
    const struct table *loops = &results.tables[RESULT_LOOPS];
    if (!kept_loops(job))
        return fail(error, "this run has no sampled loops");
    if (!loops->columns) {
        results_init(&results);
        loop_profile_fill(kept_loops(job), &results, NULL);
    }
    size_t row = 0;
    while (job->question.name && row < table_row_count(loops) &&
           !is_asked_loop(&job->question, loops, row))
        row++;
    if (row == table_row_count(loops))
        return fail(error, "this loop was not analysed");
    const struct value *loop = table_row(loops, row);
    job->question.path = kept_text(text_or(loop[LOOP_MODULE], NULL));
    job->question.name = kept_text(text_or(loop[LOOP_ID], NULL));
    CLEANUP(table_release) struct table own = {loops->columns, loops->column_count};
    table_add_copy(&own, loop);
    g_auto(GStrv) notes = loop_notes(loop);
    g_autofree char *title = loop_title(loop), *model = loop_model_note(loop),
                    *facts = g_strjoinv("\n", notes);
    put_table(job->answer, "loop", &own);
    put_text(job->answer, "title", title);
    put_text(job->answer, "facts", facts);
    put_text(job->answer, "model", model);
    put_listing(job, &results.tables[RESULT_INSTRUCTIONS]);
    put_advice(job, &results.tables[RESULT_ADVICE]);
    return true;
}
