/* Problems as people read them. */
#include "analysis/check/check.h"
#include "analysis/table/writers.h"
#include "analysis/words.h"

#include <inttypes.h>

enum {
    MOST_OF_A_KIND = 50,
};

static void append_count(GString *text, size_t count, const char *noun)
{
    if (count)
        g_string_append_printf(text, "%s%zu %s%s", text->len ? " and " : "", count, noun,
                               count > 1 ? "s" : "");
}

char *problems_headline(const struct problems *problems)
{
    GString *text = g_string_new(NULL);
    append_count(text, problems_count_open(problems, SEVERITY_ERROR), "error");
    append_count(text, problems_count_open(problems, SEVERITY_WARNING), "warning");
    if (!text->len)
        g_string_append(text, problems->doubts->len ? "No problem in what could be checked"
                                                    : "No problem");
    return g_string_free(text, false);
}

char *problems_account(const struct problems *problems)
{
    static const char *const subjects[FINDERS] = {"the use of MPI", "leaks, with Memcheck",
                                                  "the use of memory", "threads, with Helgrind",
                                                  "threads, with ThreadSanitizer"};
    GString *text =
        g_string_new(problems->has_looked[FINDER_MPI] ? "Checked:" : "Nothing was checked.");
    for (enum finder finder = 0; finder < FINDERS; finder++) {
        if (problems->has_looked[finder])
            g_string_append_printf(text, " %s;", subjects[finder]);
    }
    text->str[text->len - 1] = '.';
    size_t counts[PROBLEM_STATES] = {0};
    EACH_PROBLEM (problem, problems)
        counts[problem->state]++;
    if (counts[STATE_SUPPRESSED])
        g_string_append_printf(text, " Suppressed: %zu.", counts[STATE_SUPPRESSED]);
    if (problems->baseline && problems->list.count)
        g_string_append_printf(text, " Since %s: %zu new, %zu not fixed, %zu fixed.",
                               problems->baseline, counts[STATE_NEW], counts[STATE_NOT_FIXED],
                               counts[STATE_FIXED]);
    if (problems->unsought_count)
        g_string_append_printf(
            text,
            " Of earlier problems, %zu did not show but may remain: this run was "
            "not checked to its end, or had other arguments, ranks or threads.",
            problems->unsought_count);
    return g_string_free(text, false);
}

char *problem_circumstances(const struct table *problems, size_t row)
{
    GString *text = g_string_new(text_or(table_cell(problems, row, "state"), ""));
    const char *ranks = text_or(table_cell(problems, row, "ranks"), "");
    struct value count = table_cell(problems, row, "count");
    g_autofree char *times = words_of_value(count),
                    *time = words_of_value(table_cell(problems, row, "time_s"));
    if (*ranks)
        g_string_append_printf(text, ", rank%s %s", strpbrk(ranks, ",-") ? "s" : "", ranks);
    if (count.number > 1)
        g_string_append_printf(text, ", %s times", times);
    if (*time)
        g_string_append_printf(text, ", %sat %s", count.number > 1 ? "first " : "", time);
    return g_string_free(text, false);
}

const char *problem_standing(const struct table *problems, size_t row)
{
    const char *state = text_or(table_cell(problems, row, "state"), "");
    return g_str_equal(state, state_names[STATE_FIXED]) ||
                   g_str_equal(state, state_names[STATE_SUPPRESSED])
               ? state
               : text_or(table_cell(problems, row, "severity"), "");
}

char *problem_frame_words(const struct table *table, size_t row)
{
    GString *text = g_string_new(text_or(table_cell(table, row, "function"), ""));
    const char *file = text_or(table_cell(table, row, "file"), ""), *slash = strrchr(file, '/');
    struct value line = table_cell(table, row, "line");
    if (*file)
        g_string_append_printf(text, "%s%s", text->len ? " at " : "", slash ? slash + 1 : file);
    if (*file && line.type)
        g_string_append_printf(text, ":%" PRId64, line.number);
    return g_string_free(text, false);
}

/* The first line is as a compiler's, so that an editor goes to the place. */
void problem_write_text(const struct table *problems, size_t row, const struct table *frames,
                        size_t *frame, FILE *out)
{
    const char *file = text_or(table_cell(problems, row, "file"), NULL),
               *reason = text_or(table_cell(problems, row, "reason"), NULL),
               *severity = table_cell(problems, row, "severity").text;
    bool is_open = g_str_equal(problem_standing(problems, row), severity);
    g_autofree char *circumstances = problem_circumstances(problems, row);
    if (file)
        fprintf(out, "%s:%" PRId64 ": ", file, table_cell(problems, row, "line").number);
    fprintf(out, "%s: %s (%s; id %s)\n", is_open ? severity : "note",
            table_cell(problems, row, "kind").text, circumstances,
            table_cell(problems, row, "id").text);
    write_wrapped(out, "  ", reason ? reason : table_cell(problems, row, "message").text);
    for (int64_t number = table_cell(problems, row, "problem").number;
         table_cell(frames, *frame, "problem").number == number; ++*frame) {
        g_autofree char *place = problem_frame_words(frames, *frame);
        if (is_open && table_cell(frames, *frame, "frame").number)
            fprintf(out, "      from %s\n", *place ? place : "?");
        else if (is_open)
            fprintf(out, "  %s: %s\n", table_cell(frames, *frame, "role").text,
                    *place ? place : "?");
    }
}

void problems_write_text(const struct problems *problems, FILE *out)
{
    CLEANUP(int_map_release) struct int_map shown_by_kind = {0};
    size_t left_out_count = 0;
    for (size_t index = 0; index < problems->list.count; index++) {
        uint64_t kind = hash_text(problems->list.items[index].is.kind, 0) / 2;
        if (int_map_get(&shown_by_kind, kind)->first++ >= MOST_OF_A_KIND) {
            left_out_count++;
            continue;
        }
        CLEANUP(table_release) struct table row = {0};
        CLEANUP(table_release) struct table frames = {0};
        problem_add_row(&row, problems, index);
        problem_add_frames(&frames, problems, index);
        problem_write_text(&row, 0, &frames, &(size_t){0}, out);
        fputc('\n', out);
    }
    if (left_out_count)
        fprintf(out, "Past %d of a kind, %zu are left out; --format csv has them all.\n",
                MOST_OF_A_KIND, left_out_count);
    for (guint at = 0; at < problems->doubts->len; at++)
        write_wrapped(out, "Note: ", problems->doubts->pdata[at]);
    g_autofree char *headline = problems_headline(problems), *account = problems_account(problems),
                    *both = g_strconcat(headline, ". ", account, NULL);
    write_wrapped(out, "", both);
}
