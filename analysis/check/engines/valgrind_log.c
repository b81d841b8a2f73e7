/* The XML of Memcheck and Helgrind, in Valgrind's protocol 4. */
#include "analysis/check/engines/report_store.h"

enum {
    MOST_TEXT_BYTES = 1 << 16,
};

struct parsing {
    struct log_reading *reading;
    struct report_store store;
    struct int_map by_unique; /* the number of each error's report */
    bool is_in_report;
    bool is_finished;
    GString *text;
    struct report_frame frame;
    const char *folder;
    uint64_t count;
};

static bool is_report(const char *element)
{
    return g_str_equal(element, "error") || g_str_equal(element, "fatal_signal") ||
           g_str_equal(element, "announcethread");
}

static struct engine_report *last_report(const struct parsing *parsing)
{
    return &parsing->store.reports.items[parsing->store.reports.count - 1];
}

static void start_element(G_GNUC_UNUSED GMarkupParseContext *context, const char *element,
                          G_GNUC_UNUSED const char **names, G_GNUC_UNUSED const char **values,
                          void *data, G_GNUC_UNUSED GError **error)
{
    struct parsing *parsing = data;
    g_string_truncate(parsing->text, 0);
    if (is_report(element) && !parsing->is_in_report) {
        report_store_begin(&parsing->store, element);
        parsing->is_in_report = true;
    } else if (g_str_equal(element, "frame")) {
        parsing->frame = (struct report_frame){"", "", parsing->folder = ""};
    } else if (g_str_equal(element, "stack") && parsing->is_in_report) {
        const struct engine_report *report = last_report(parsing);
        if (!report->part_count || report->parts[report->part_count - 1].frame_count)
            report_store_add_part(&parsing->store, "");
    }
}

static void take_text(G_GNUC_UNUSED GMarkupParseContext *context, const char *text, gsize length,
                      void *data, G_GNUC_UNUSED GError **error)
{
    g_string_append_len(((struct parsing *)data)->text, text, (gssize)MIN(length, MOST_TEXT_BYTES));
}

static void end_frame_element(struct parsing *parsing, const char *element, const char *text)
{
    struct report_frame *frame = &parsing->frame;
    if (g_str_equal(element, "obj"))
        frame->module = report_store_keep(&parsing->store, text);
    else if (g_str_equal(element, "fn"))
        frame->function = report_store_keep(&parsing->store, text);
    else if (g_str_equal(element, "dir"))
        parsing->folder = report_store_keep(&parsing->store, text);
    else if (g_str_equal(element, "file"))
        frame->file = report_store_keep(&parsing->store, text);
    else if (g_str_equal(element, "line"))
        frame->line = (uint32_t)g_ascii_strtoull(text, NULL, 10);
    if (!g_str_equal(element, "frame"))
        return;
    g_autofree char *path = *frame->file && *parsing->folder == '/'
                                ? g_canonicalize_filename(frame->file, parsing->folder)
                                : g_strdup(frame->file);
    struct report_frame whole = *frame;
    whole.file = path;
    report_store_add_frame(&parsing->store, whole);
}

static bool is_made_by_openmp(const struct engine_report *thread)
{
    for (size_t depth = 0; thread->part_count && depth < thread->parts->frame_count; depth++) {
        if (owner_of(thread->parts->frames[depth].module, "") == OWNER_OPENMP)
            return true;
    }
    return false;
}

/* A signal that another process sent, as a launcher does to end a job, is no crash. */
static bool is_own_signal(const char *heading)
{
    return g_regex_match_simple("SIG(SEGV|BUS|FPE|ILL|ABRT)", heading, G_REGEX_RAW, 0);
}

static void end_report(struct parsing *parsing, const char *element)
{
    const struct engine_report *report = last_report(parsing);
    bool is_thread = g_str_equal(element, "announcethread");
    parsing->is_in_report = false;
    parsing->reading->has_openmp |= is_thread && is_made_by_openmp(report);
    if (is_thread || (g_str_equal(element, "fatal_signal") &&
                      !(report->part_count && is_own_signal(report->parts->heading))))
        parsing->store.reports.count--;
}

static void end_report_element(struct parsing *parsing, const char *element, const char *text)
{
    static const char *const headings[] = {"what", "auxwhat", "text", NULL};
    if (is_report(element)) {
        end_report(parsing, element);
    } else if (g_str_equal(element, "kind")) {
        last_report(parsing)->kind = report_store_keep(&parsing->store, text);
    } else if (g_str_equal(element, "unique")) {
        int_map_get(&parsing->by_unique, (uint32_t)g_ascii_strtoull(text, NULL, 16))->first =
            (int64_t)parsing->store.reports.count;
    } else if (g_str_equal(element, "leakedblocks")) {
        last_report(parsing)->count = (uint32_t)g_ascii_strtoull(text, NULL, 10);
    } else if (g_str_equal(element, "signame")) {
        g_autofree char *heading = g_strconcat("The process was ended by ", text, NULL);
        report_store_add_part(&parsing->store, heading);
    } else if (g_strv_contains(headings, element)) {
        report_store_add_part(&parsing->store, text);
    } else {
        end_frame_element(parsing, element, text);
    }
}

static void end_element(G_GNUC_UNUSED GMarkupParseContext *context, const char *element, void *data,
                        G_GNUC_UNUSED GError **error)
{
    struct parsing *parsing = data;
    const char *text = g_strstrip(parsing->text->str);
    if (parsing->is_in_report) {
        end_report_element(parsing, element, text);
    } else if (g_str_equal(element, "count")) {
        parsing->count = MIN(g_ascii_strtoull(text, NULL, 10), UINT32_MAX);
    } else if (g_str_equal(element, "unique")) {
        const struct int_map_entry *counted =
            int_map_find(&parsing->by_unique, (uint32_t)g_ascii_strtoull(text, NULL, 16));
        if (counted && (size_t)counted->first <= parsing->store.reports.count)
            parsing->store.reports.items[counted->first - 1].count = parsing->count;
    } else if (g_str_equal(element, "valgrindoutput")) {
        parsing->is_finished = true;
    }
    g_string_truncate(parsing->text, 0);
}

bool valgrind_log_read(struct log_reading *reading, FILE *log)
{
    static const GMarkupParser parser = {start_element, end_element, take_text};
    g_autoptr(GString) text = g_string_new(NULL);
    struct parsing parsing = {reading, .text = text, {"", "", ""}, ""};
    g_autoptr(GMarkupParseContext) context = g_markup_parse_context_new(&parser, 0, &parsing, NULL);
    g_autofree char *line = NULL;
    /* Valgrind passes on the bytes of paths and arguments, which need not be UTF-8. */
    for (size_t capacity = 0; !parsing.is_finished && getline(&line, &capacity, log) > 0;) {
        g_autofree char *valid = g_utf8_make_valid(line, -1);
        if (!g_markup_parse_context_parse(context, valid, -1, NULL))
            break;
    }
    for (size_t at = 0; at + parsing.is_in_report < parsing.store.reports.count; at++)
        report_add(reading, &parsing.store.reports.items[at]);
    report_store_release(&parsing.store);
    int_map_release(&parsing.by_unique);
    return parsing.is_finished;
}
