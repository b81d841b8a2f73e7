#include "analysis/words.h"

#include "analysis/units.h"

#include <inttypes.h>
#include <math.h>

static char *words_of_real(double real, const char *format, const char *unit)
{
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    return g_strconcat(g_ascii_formatd(digits, sizeof digits, format, real), unit, NULL);
}

static char *words_of_count(int64_t count)
{
    GString *text = g_string_new(NULL);
    g_string_printf(text, "%" PRId64, count);
    for (gssize at = (gssize)text->len - 3; at > (count < 0); at -= 3)
        g_string_insert_c(text, at, ',');
    return g_string_free(text, false);
}

char *words_of_value(struct value value)
{
    switch (value.type) {
    case VALUE_TEXT:
        return g_strdup(value.text);
    case VALUE_ID:
        return g_strdup_printf("%" PRId64, value.number);
    case VALUE_COUNT:
        return words_of_count(value.number);
    case VALUE_BYTES:
        return value.number < 0
                   ? words_of_count(value.number)
                   : g_format_size_full((guint64)value.number, G_FORMAT_SIZE_IEC_UNITS);
    case VALUE_TIME:
        return value.number ? units_format_duration(MAX(value.number, -INT64_MAX)) : g_strdup("0");
    case VALUE_RATIO:
        return words_of_real(100 * value.real, fabs(value.real) < 1e9 ? "%.1f" : "%.3g", "%");
    case VALUE_REAL:
        return fabs(value.real) >= 1000 && fabs(value.real) < 1e12
                   ? words_of_count(llround(value.real))
                   : words_of_real(value.real, "%.4g", "");
    default:
        return g_strdup("");
    }
}

char *words_of_amount(enum value_type type, double amount)
{
    return words_of_value(
        type == VALUE_REAL || type == VALUE_RATIO || type <= VALUE_TEXT
            ? (struct value){type == VALUE_RATIO ? type : VALUE_REAL, .real = amount}
            : value_number(type, llround(amount)));
}

char *words_of_sentence(const char *message)
{
    char *sentence = g_strdup(message);
    if (message[strspn(message, "abcdefghijklmnopqrstuvwxyz")] == ' ')
        *sentence = g_ascii_toupper(*sentence);
    return sentence;
}

char *words_of_name(const char *name)
{
    static const char *const spellings[][2] = {
        {"mpi", "MPI"}, {"openmp", "OpenMP"},  {"cpu", "CPU"},   {"cpus", "CPUs"},
        {"ipc", "IPC"}, {"gflops", "GFLOP/s"}, {"gbytes", "GB"}, {"ghz", "GHz"}};
    g_auto(GStrv) words = g_strsplit(name, "_", -1);
    GString *text = g_string_new(NULL);
    for (char **word = words; *word && (word == words || word[1] || !g_str_equal(*word, "s") ||
                                        g_str_equal(word[-1], "per"));
         word++) {
        const char *spelt = *word;
        for (size_t at = 0; at < G_N_ELEMENTS(spellings); at++)
            spelt = g_str_equal(*word, spellings[at][0]) ? spellings[at][1] : spelt;
        g_string_append_printf(text, "%s%s", word > words ? " " : "", spelt);
    }
    text->str[0] = g_ascii_toupper(text->str[0]);
    return g_string_free(text, false);
}

void append_rank_ranges(GString *text, const int32_t *ranks, size_t count, size_t most_ranges)
{
    size_t first = 0;
    for (size_t range = 0, last = 0; first < count && range < most_ranges;
         range++, first = ++last) {
        while (last + 1 < count && ranks[last + 1] == (int64_t)ranks[last] + 1)
            last++;
        g_string_append(text, first ? "," : "");
        g_string_append_printf(text, ranks[first] < 0 ? "?" : "%d", ranks[first]);
        if (last > first)
            g_string_append_printf(text, "-%d", ranks[last]);
    }
    g_string_append(text, first < count ? ",..." : "");
}

static int compare_ranks(const void *left, const void *right)
{
    return order_of(*(const int32_t *)left, *(const int32_t *)right);
}

char *words_of_ranks(int32_t *ranks, size_t count)
{
    if (count)
        qsort(ranks, count, sizeof *ranks, compare_ranks);
    size_t distinct_count = 0;
    for (size_t at = 0; at < count; at++) {
        if (!distinct_count || ranks[at] != ranks[distinct_count - 1])
            ranks[distinct_count++] = ranks[at];
    }
    GString *text = g_string_new(NULL);
    append_rank_ranges(text, ranks, distinct_count, SIZE_MAX);
    return g_string_free(text, false);
}
