#include "analysis/table/writers.h"

#include "formats/error.h"

enum {
    NS_PER_S = 1000000000,
    PENDING_BYTES = 64 << 10,
};

const struct table_writer *table_writer_find(const char *name, GError **error)
{
    static const struct table_writer writers[] = {
        {"text", table_write_text},
        {"csv", table_write_csv},
        {"json", table_write_json},
        {"folded", table_write_folded},
    };
    for (size_t index = 0; index < G_N_ELEMENTS(writers); index++) {
        if (g_ascii_strcasecmp(name, writers[index].name) == 0)
            return &writers[index];
    }
    fail(error, "there is no format '%s'; the formats are: text, csv, json, folded", name);
    return NULL;
}

/* printf() would take most of the time of a table with a million rows. */
static void append_digits(GString *line, uint64_t number, int least_count)
{
    char digits[20], *first = digits + sizeof digits;
    for (; number || least_count > 0; number /= 10, least_count--)
        *--first = (char)('0' + number % 10);
    for (; first < digits + sizeof digits; first++)
        g_string_append_c(line, *first);
}

static uint64_t append_sign(GString *line, int64_t number)
{
    if (number < 0)
        g_string_append_c(line, '-');
    return number < 0 ? -(uint64_t)number : (uint64_t)number;
}

void append_integer(GString *line, int64_t number)
{
    append_digits(line, append_sign(line, number), 1);
}

void append_exact_number(GString *line, const struct value *value)
{
    if (value->type == VALUE_TIME) {
        uint64_t time_ns = append_sign(line, value->number);
        append_digits(line, time_ns / NS_PER_S, 1);
        g_string_append_c(line, '.');
        append_digits(line, time_ns % NS_PER_S, 9);
    } else if (value->type == VALUE_RATIO) {
        char text[G_ASCII_DTOSTR_BUF_SIZE];
        g_string_append(line, g_ascii_formatd(text, sizeof text, "%.9f", value->real));
    } else if (value->type == VALUE_REAL) {
        char text[G_ASCII_DTOSTR_BUF_SIZE];
        g_ascii_formatd(text, sizeof text, "%.15g", value->real);
        if (g_ascii_strtod(text, NULL) != value->real)
            g_ascii_dtostr(text, sizeof text, value->real);
        g_string_append(line, text);
    } else {
        append_integer(line, value->number);
    }
}

void write_pending(GString *pending, FILE *out, bool is_last)
{
    if (is_last || pending->len >= PENDING_BYTES) {
        fwrite(pending->str, 1, pending->len, out);
        g_string_truncate(pending, 0);
    }
}
