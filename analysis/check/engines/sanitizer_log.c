/* The text of ThreadSanitizer, with frames in SANITIZER_FRAME_FORMAT. */
#include "analysis/check/engines/report_store.h"

#include <dlfcn.h>

#define NAME "ThreadSanitizer: "

enum field {
    FIELD_DEPTH,
    FIELD_LINE,
    FIELD_COLUMN,
    FIELD_MODULE,
    FIELD_FILE,
    FIELD_FUNCTION,
    FIELDS,
};

static const char *known(const char *text)
{
    return g_str_equal(text, "<null>") || g_str_equal(text, "??") ? "" : text;
}

/* Clang links its stand-ins for the C library into the program, perhaps with no debug information.
 */
static bool is_stand_in(const char *function)
{
    return g_regex_match_simple("^(__tsan|__interceptor|operator (new|delete))", function,
                                G_REGEX_RAW, 0) ||
           (!g_str_equal(function, "main") && dlsym(RTLD_DEFAULT, function));
}

static void take_frame(struct report_store *store, const char *line)
{
    g_auto(GStrv) fields = g_strsplit(line, "|", FIELDS);
    if (g_strv_length(fields) < FIELDS)
        return;
    const char *file = known(fields[FIELD_FILE]), *function = known(fields[FIELD_FUNCTION]);
    g_autofree char *path = *file == '/' ? g_canonicalize_filename(file, "/") : g_strdup(file);
    if (!store->reports.items[store->reports.count - 1].part_count)
        report_store_add_part(store, "");
    report_store_add_frame(
        store, (struct report_frame){
                   !*file && is_stand_in(function) ? "libtsan.so" : known(fields[FIELD_MODULE]),
                   function, path, (uint32_t)g_ascii_strtoull(fields[FIELD_LINE], NULL, 10),
                   (uint32_t)g_ascii_strtoull(fields[FIELD_COLUMN], NULL, 10)});
}

/* Such as `WARNING: ThreadSanitizer: data race (pid=1)`. */
static bool begin_report(struct report_store *store, const char *line)
{
    const char *start = strstr(line, "WARNING: " NAME);
    start = start ? start : strstr(line, "ERROR: " NAME);
    if (!start)
        return false;
    g_autofree char *kind = g_strdup(strstr(start, NAME) + strlen(NAME));
    char *end = strstr(kind, " (p");
    if (end)
        *end = '\0';
    report_store_begin(store, kind);
    if (!g_str_has_prefix(kind, "data race"))
        report_store_add_part(store, kind);
    return true;
}

bool sanitizer_log_read(struct log_reading *reading, FILE *log)
{
    CLEANUP(report_store_release) struct report_store store = {0};
    g_autofree char *line = NULL;
    bool is_in_report = false, has_failed = false;
    for (size_t capacity = 0; getline(&line, &capacity, log) > 0;) {
        const char *text = g_strstrip(line);
        has_failed |= strstr(text, "FATAL: " NAME) || strstr(text, "CHECK failed");
        if (begin_report(&store, text))
            is_in_report = true;
        else if (g_str_has_prefix(text, "SUMMARY: "))
            is_in_report = false;
        else if (is_in_report && *text == '#')
            take_frame(&store, text);
        else if (is_in_report && *text && *text != '=')
            report_store_add_part(&store, text);
    }
    for (size_t at = 0; at + is_in_report < store.reports.count; at++)
        report_add(reading, &store.reports.items[at]);
    return !is_in_report && !has_failed;
}
