/* The hot loops: as a list, and each with its source, assembly and advice. */
#include "analysis/cqa/notes.h"
#include "analysis/source/fingerprints.h"
#include "analysis/table/reshape.h"
#include "formats/text_mark.h"
#include "report/sections/sections.h"

#define LEAST_HOT_SHARE 0.005

enum {
    USUAL_LOOPS = 8,
    LINES_AROUND = 2,
    MOST_SOURCE_LINES = 60,
    MOST_LINE_BYTES = 240,
    MOST_INSTRUCTIONS = 300,
    TAB_COLUMNS = 4,
};

static bool is_hot(const struct value *loop, double whole_ns)
{
    return loop[LOOP_SELF].number > 0 && real_of(loop[LOOP_SELF]) >= LEAST_HOT_SHARE * whole_ns;
}

/* The rows that another table has for a loop. Free it with g_ptr_array_unref(). */
static GPtrArray *rows_of_loop(struct subject *run, const char *name, const struct value *loop)
{
    g_autoptr(GHashTable) by_loop = table_rows_by_loop(subject_table(run, name));
    g_autofree char *key = row_loop_key(loop, LOOP_COLUMNS);
    GPtrArray *rows = g_hash_table_lookup(by_loop, key);
    return rows ? g_ptr_array_ref(rows) : g_ptr_array_new();
}

void add_hot_loops(struct report *report, const struct part *part)
{
    static const struct column columns[] = {
        {"loop", VALUE_TEXT, "one source loop may have several machine loops"},
        {"share", VALUE_RATIO, "its own CPU time, of all sampled time"},
        {"cpu_s", VALUE_TIME, "in its own instructions, over all threads"},
        {"cycles", VALUE_REAL, "estimated, for one pass with data in the first cache"},
        {"vector", VALUE_RATIO, "the packed share of the instructions that compute on data"},
        {"bound", VALUE_TEXT, "what sets the cycles"},
        {"advice", VALUE_TEXT, "the kind that would save the most, and the loop's gain"},
    };
    const struct table *loops = subject_table(&report->run, "loops");
    if (!section_can_show(report, "loops", loops))
        return;
    double whole_ns = sampled_time_ns(&report->run);
    struct block *block = NULL;
    for (size_t row = 0; row < table_row_count(loops); row++) {
        const struct value *loop = table_row(loops, row);
        if (!is_hot(loop, whole_ns))
            continue;
        if (!block) {
            block = section_add_block(report, part, BLOCK_TABLE, "Hottest loops",
                                      "The machine loops that have 0.5% of the sampled time.");
            block->table = TABLE_OF(columns);
            block->bars = g_strdup("share");
        }
        g_autoptr(GPtrArray) advice = rows_of_loop(&report->run, "loop_advice", loop);
        const struct value *best = advice->len ? advice->pdata[0] : NULL;
        g_autofree char *title = loop_title(loop),
                        *hint = !best ? g_strdup("")
                                : best[ADVICE_GAIN].type
                                    ? g_strdup_printf("%s, %.3gx", best[ADVICE_KIND].text,
                                                      best[ADVICE_GAIN].real)
                                    : g_strdup(best[ADVICE_KIND].text);
        table_add_copy(&block->table,
                       (struct value[]){value_text(title),
                                        value_ratio(real_of(loop[LOOP_SELF]), whole_ns),
                                        loop[LOOP_SELF], loop[LOOP_CYCLES], loop[LOOP_VECTOR_RATIO],
                                        loop[LOOP_BOUND], value_text_if_any(hint)});
    }
}

static char *printable_line(const char *start, size_t size_bytes)
{
    g_autoptr(GString) line = g_string_new(NULL);
    for (size_t at = 0; at < MIN(size_bytes, MOST_LINE_BYTES); at++) {
        if (start[at] == '\t')
            g_string_append_printf(line, "%*s", (int)(TAB_COLUMNS - line->len % TAB_COLUMNS), "");
        else if (start[at] != '\r')
            g_string_append_c(line, start[at]);
    }
    return printable_text(line->str, (gssize)line->len);
}

static struct value time_of_line(const struct table *lines, const char *file, int64_t line)
{
    size_t file_at = table_find_column(lines, "file"), line_at = table_find_column(lines, "line");
    int64_t time_ns = 0;
    for (size_t row = 0; row < table_row_count(lines); row++) {
        const struct value *values = table_row(lines, row);
        if (values[line_at].number == line && g_str_equal(text_or(values[file_at], ""), file))
            time_ns += table_cell(lines, row, "self_s").number;
    }
    return value_if(time_ns, VALUE_TIME, time_ns);
}

static bool list_source(struct table *table, struct report *report, const struct value *loop,
                        GString *notes, GError **error)
{
    static const struct column columns[] = {
        {"line", VALUE_ID, ""},
        {"cpu_s", VALUE_TIME, "sampled in the line, in any of its machine loops"},
        {"source", VALUE_TEXT, ""}};
    *table = TABLE_OF(columns);
    const char *name = loop[LOOP_FIRST_LINE].type ? text_or(loop[LOOP_FILE], "") : "";
    int64_t first = loop[LOOP_FIRST_LINE].number - LINES_AROUND,
            last = MIN(loop[LOOP_LAST_LINE].number + LINES_AROUND, first + MOST_SOURCE_LINES - 1);
    CLEANUP(source_file_release) struct source_file file = {0};
    if (!source_find(&file, report->run.timeline, name, (uint32_t)loop[LOOP_FIRST_LINE].number,
                     report->source_roots, error))
        return false;
    const char *doubt = fingerprints_doubt(report->run.timeline, &file);
    if (doubt)
        g_string_append_printf(notes, "\n%s", doubt);
    const char *next = file.text + text_mark_bytes(file.text, file.size_bytes);
    for (int64_t line = 1; line <= last && *next; line++) {
        size_t size_bytes = strcspn(next, "\n");
        g_autofree char *text = line >= first ? printable_line(next, size_bytes) : NULL;
        if (text)
            TABLE_ADD_ROW(table, value_number(VALUE_ID, line),
                          time_of_line(subject_table(&report->run, "lines"), name, line),
                          table_keep_text(table, text));
        next += size_bytes + (next[size_bytes] != '\0');
    }
    return true;
}

/* Returns how many there are in all. */
static size_t list_assembly(struct table *table, struct subject *run, const struct value *loop)
{
    static const struct column columns[] = {
        {"line", VALUE_ID, "its source line"},
        {"cpu_s", VALUE_TIME, "sampled at it, which is mostly that of the one before"},
        {"instruction", VALUE_TEXT, "as an assembler takes it"},
        {"chain", VALUE_TEXT, "* on the slowest chain of dependences"},
        {"ports", VALUE_TEXT, "the cycles that it takes on any one of each set of units"},
    };
    *table = TABLE_OF(columns);
    g_autoptr(GPtrArray) rows = rows_of_loop(run, "loop_instructions", loop);
    for (guint at = 0; at < MIN(rows->len, MOST_INSTRUCTIONS); at++) {
        const struct value *row = rows->pdata[at];
        int64_t time_ns = row[INSTRUCTION_SELF].number;
        table_add_copy(
            table, (struct value[]){row[INSTRUCTION_LINE], value_if(time_ns, VALUE_TIME, time_ns),
                                    row[INSTRUCTION_TEXT],
                                    value_text(row[INSTRUCTION_ON_CHAIN].type ? "*" : ""),
                                    row[INSTRUCTION_PORTS]});
    }
    return rows->len;
}

static void list_advice(struct table *table, struct subject *run, const struct value *loop)
{
    static const struct column columns[] = {{"gain", VALUE_TEXT, ""}, {"advice", VALUE_TEXT, ""}};
    *table = TABLE_OF(columns);
    g_autoptr(GPtrArray) rows = rows_of_loop(run, "loop_advice", loop);
    for (guint at = 0; at < rows->len; at++) {
        const struct value *row = rows->pdata[at];
        g_autofree char *lead = advice_lead(row);
        table_add_copy(table, (struct value[]){value_text(lead), row[ADVICE_TEXT]});
    }
}

static void add_loop(struct report *report, const struct value *loop, double whole_ns)
{
    g_autofree char *name = loop_title(loop),
                    *title = g_strdup_printf("%s: %.1f%% of the time", name,
                                             100 * real_of(loop[LOOP_SELF]) / whole_ns);
    struct block *block = document_add(&report->document, BLOCK_HOT_LOOP, title, NULL);
    g_auto(GStrv) notes = loop_notes(loop);
    g_autofree char *joined = g_strjoinv("\n", notes);
    GString *text = g_string_new(joined);
    list_advice(&block->table, &report->run, loop);
    size_t instruction_count = list_assembly(&block->assembly, &report->run, loop);
    if (instruction_count > MOST_INSTRUCTIONS)
        g_string_append_printf(text, "\nOf %zu instructions, the first %d are shown.",
                               instruction_count, MOST_INSTRUCTIONS);
    g_autoptr(GError) error = NULL;
    if (!list_source(&block->source, report, loop, text, &error)) {
        g_autofree char *cause = printable_text(error->message, -1);
        g_string_append_printf(text, "\nNo source: %s%s.", cause,
                               g_str_has_suffix(cause, "holds it now") ? " with --source-root"
                                                                       : "");
    }
    g_free(block->text);
    block->text = g_string_free(text, false);
}

void add_loop_details(struct report *report, const struct part *part)
{
    const struct table *loops = subject_table(&report->run, "loops");
    if (!section_can_show(report, "loops", loops))
        return;
    double whole_ns = sampled_time_ns(&report->run);
    size_t count = 0, most = part->most_rows ? part->most_rows : USUAL_LOOPS;
    const struct value *last = NULL;
    for (size_t row = 0; row < table_row_count(loops) && count < most; row++) {
        if (is_hot(table_row(loops, row), whole_ns)) {
            add_loop(report, last = table_row(loops, row), whole_ns);
            count++;
        }
    }
    g_autofree char *model = last ? loop_model_note(last) : NULL;
    if (model)
        document_add(&report->document, BLOCK_PARAGRAPH, NULL, model);
}
