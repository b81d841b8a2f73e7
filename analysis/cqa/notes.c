#include "analysis/cqa/notes.h"

#include "analysis/table/writers.h"
#include "analysis/units.h"

#include <inttypes.h>

static void append_number(GString *text, const char *before, struct value number, const char *after)
{
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    double real = number.type == VALUE_RATIO ? 100 * number.real : number.real;
    if (number.type)
        g_string_append_printf(
            text, "%s%s%s", before,
            g_ascii_formatd(digits, sizeof digits,
                            real >= 100 || number.type == VALUE_RATIO ? "%.0f" : "%.3g", real),
            after);
}

static void append_time(GString *text, const char *before, struct value time, const char *after)
{
    g_autofree char *duration = units_format_duration(time.number);
    if (time.type && time.number)
        g_string_append_printf(text, "%s%s%s", text->len ? before : "", duration, after);
}

char *loop_title(const struct value *loop)
{
    GString *text = g_string_new(text_or(loop[LOOP_FUNCTION], "?"));
    if (loop[LOOP_FIRST_LINE].type) {
        g_autofree char *file = g_path_get_basename(text_or(loop[LOOP_FILE], "?"));
        g_string_append_printf(text, ", %s:%" PRId64, file, loop[LOOP_FIRST_LINE].number);
        if (loop[LOOP_LAST_LINE].number > loop[LOOP_FIRST_LINE].number)
            g_string_append_printf(text, "-%" PRId64, loop[LOOP_LAST_LINE].number);
    } else {
        g_string_append_printf(text, " at %s", text_or(loop[LOOP_ID], "?"));
    }
    return g_string_free(text, false);
}

static void note_cycles(GString *text, const struct value *loop)
{
    static const char *const bounds[][2] = {
        {"chain", "a chain of dependences through "},
        {"divider", "the divider"},
        {"ports", "the units "},
        {"front_end", "the front end"},
        {"window", "how far the core looks ahead"},
        {"calls", "its calls"},
    };
    append_number(text, g_str_equal(text_or(loop[LOOP_ESTIMATE], ""), "whole") ? "" : "At least ",
                  loop[LOOP_CYCLES], " cycles a pass");
    if (loop[LOOP_PATHS].number > 1) {
        g_string_append_printf(text, " (%" PRId64 " paths", loop[LOOP_PATHS].number);
        append_number(text, ", ", loop[LOOP_LEAST_CYCLES], "");
        append_number(text, " to ", loop[LOOP_MOST_CYCLES], ")");
    }
    bool is_by_cache = g_str_equal(text_or(loop[LOOP_BOUND], ""), "ports") &&
                       g_ascii_islower(*text_or(loop[LOOP_BOUND_BY], ""));
    for (size_t index = 0; index < G_N_ELEMENTS(bounds); index++) {
        if (g_str_equal(text_or(loop[LOOP_BOUND], ""), bounds[index][0]))
            g_string_append_printf(text, ", set by %s%s",
                                   is_by_cache ? "the first cache's " : bounds[index][1],
                                   text_or(loop[LOOP_BOUND_BY], ""));
    }
    if (loop[LOOP_UNMODELLED].type)
        g_string_append_printf(text, ". Not modelled: %s", text_or(loop[LOOP_UNMODELLED], ""));
}

static void note_work(GString *text, const struct value *loop)
{
    append_number(text, "A pass has ", loop[LOOP_INSTRUCTIONS], " instructions");
    append_number(text, ", ", loop[LOOP_FLOPS], " flops");
    append_number(text, ", ", loop[LOOP_LOADED], " bytes loaded");
    append_number(text, " and ", loop[LOOP_STORED], " stored");
    append_number(text, ": ", loop[LOOP_INTENSITY], " flops a byte");
}

static void note_shape(GString *text, const struct value *loop)
{
    append_number(text, "Vector ratio ", loop[LOOP_VECTOR_RATIO], "%");
    append_number(text, ", width used ", loop[LOOP_WIDTH_SHARE], "%");
    if (loop[LOOP_STRIDES].type)
        g_string_append_printf(text, "; strides %s", text_or(loop[LOOP_STRIDES], ""));
    for (int column = LOOP_STRIDED; column <= LOOP_CALLS; column++) {
        g_autofree char *name = g_strdup_printf("; %s ", loop_columns[column].name);
        if (loop[column].real > 0)
            append_number(text, name, loop[column], "");
    }
}

static void note_gains(GString *text, const struct value *loop)
{
    append_number(text, "Gain ", loop[LOOP_GAIN_VECTORISED], "x vectorised");
    append_number(text, ", ", loop[LOOP_GAIN_UNCHAINED], "x without its chain");
    append_number(text, ", ", loop[LOOP_GAIN_ARITHMETIC], "x arithmetic only");
    append_number(text, ", ", loop[LOOP_GAIN_MEMORY], "x memory only");
}

static void note_times(GString *text, const struct value *loop)
{
    append_time(text, "", loop[LOOP_TOTAL], " in all");
    append_time(text, ", ", loop[LOOP_SELF], " of its own");
    append_time(text, ", ", loop[LOOP_MPI], " in MPI");
}

static bool is_innermost(const struct value *loop)
{
    return g_str_equal(text_or(loop[LOOP_IS_INNERMOST], ""), "yes");
}

GStrv loop_notes(const struct value *loop)
{
    static void (*const parts[])(GString *, const struct value *) = {
        note_times, note_cycles, note_work, note_shape, note_gains};
    g_autoptr(GStrvBuilder) lines = g_strv_builder_new();
    for (size_t index = 0; index < (is_innermost(loop) ? G_N_ELEMENTS(parts) : 2); index++) {
        g_autoptr(GString) text = g_string_new(NULL);
        parts[index](text, loop);
        if (text->len)
            g_strv_builder_add(lines, g_string_append_c(text, '.')->str);
    }
    return g_strv_builder_end(lines);
}

char *loop_model_note(const struct value *loop)
{
    const char *model = text_or(loop[LOOP_MODEL], "");
    return g_strdup_printf("Model: %.*s. " ALIAS_NOTE, (int)strcspn(model, ";"), model);
}

char *advice_lead(const struct value *advice)
{
    GString *text = g_string_new(NULL);
    append_number(text, "", advice[ADVICE_GAIN],
                  advice_is_enough(advice) ? "x" : "x with other changes");
    append_time(text, ", up to ", advice[ADVICE_SAVING], " off the run");
    if (advice[ADVICE_LINE].type)
        g_string_append_printf(text, ", line %" PRId64, advice[ADVICE_LINE].number);
    return g_string_free(text, false);
}

static void write_instruction(FILE *out, const struct value *row)
{
    fprintf(out, "  %c %8s  %-48s %s\n", row[INSTRUCTION_ON_CHAIN].type ? '*' : ' ',
            text_or(row[INSTRUCTION_ADDRESS], ""), text_or(row[INSTRUCTION_TEXT], ""),
            text_or(row[INSTRUCTION_PORTS], "-"));
}

static void write_loop(FILE *out, const struct value *loop, GHashTable *advice,
                       GHashTable *instructions)
{
    g_autofree char *title = loop_title(loop), *key = row_loop_key(loop, LOOP_COLUMNS);
    const char *version = text_or(loop[LOOP_VERSION], "only");
    fputs(title, out);
    if (!is_innermost(loop) || !g_str_equal(version, "only"))
        fprintf(out, " (%s loop)", is_innermost(loop) ? version : "outer");
    if (loop[LOOP_INLINED_INTO].type)
        fprintf(out, ", inlined into %s", text_or(loop[LOOP_INLINED_INTO], ""));
    fputc('\n', out);
    g_auto(GStrv) notes = loop_notes(loop);
    for (char **note = notes; *note; note++)
        write_wrapped(out, "  ", *note);
    const GPtrArray *rows = g_hash_table_lookup(advice, key);
    for (guint index = 0; rows && index < rows->len; index++) {
        const struct value *row = rows->pdata[index];
        g_autofree char *lead = advice_lead(row),
                        *text = g_strconcat(lead, ": ", text_or(row[ADVICE_TEXT], ""), NULL);
        write_wrapped(out, "  > ", text);
    }
    rows = is_innermost(loop) ? g_hash_table_lookup(instructions, key) : NULL;
    for (guint index = 0; rows && index < rows->len; index++)
        write_instruction(out, rows->pdata[index]);
    fputc('\n', out);
}

void results_write_report(const struct results *results, size_t most_loops, FILE *out)
{
    const struct table *loops = &results->tables[RESULT_LOOPS];
    g_autoptr(GHashTable) advice = table_rows_by_loop(&results->tables[RESULT_ADVICE]);
    g_autoptr(GHashTable) instructions = table_rows_by_loop(&results->tables[RESULT_INSTRUCTIONS]);
    size_t count = table_row_count(loops);
    for (size_t row = 0; row < MIN(count, most_loops); row++)
        write_loop(out, table_row(loops, row), advice, instructions);
    if (count > most_loops)
        fprintf(out, "--table loops has %zu more.\n", count - most_loops);
    if (!count) {
        fputs("No loops were found.\n", out);
        return;
    }
    g_autofree char *model = loop_model_note(table_row(loops, 0));
    fputs(g_hash_table_size(instructions) ? "* marks the slowest chain.\n" : "", out);
    write_wrapped(out, "", model);
}
