#include "tools/source_notes.h"

#include "tools/command.h"

enum {
    MOST_SHOWN_FAULTS = 100,
    MOST_SHOWN_MACROS = 5,
};

void source_note_trust(const struct table *table, const struct timeline *timeline,
                       const struct source_options *options)
{
    size_t shares = table_find_column(table, "share"),
           peaks = table_find_column(table, "peak_share");
    bool has_time = false, has_peak_share = false;
    for (size_t row = 0; row < table_row_count(table); row++) {
        has_time |= shares < table->column_count && real_of(table_row(table, row)[shares]) > 0;
        has_peak_share |= peaks < table->column_count && table_row(table, row)[peaks].type;
    }
    if (timeline && shares < table->column_count && !has_time && !options->search &&
        !options->procedure)
        command_note("warning: no sample of the run lies in this code; it must be sampled, and "
                     "built with -g");
    struct source_rows rows = {.options = options};
    if (has_peak_share && !options->balance &&
        (!timeline || peaks_read(&rows.peaks, timeline, NULL)))
        command_note("shares of peak %s %.2g bytes per flop; --balance sets another",
                     rows.peaks.rates[PEAK_MEMORY] > 0 ? "rest on the run's measured"
                                                       : "assume a machine with",
                     rows_balance(&rows, &(struct work){.has_doubles = true}));
}

static void note_macros(const struct code *code)
{
    g_autoptr(GHashTable) counts = g_hash_table_new(g_str_hash, g_str_equal);
    size_t line_count = 0;
    for (const struct fault *fault = code->faults.items;
         fault && fault < code->faults.items + code->faults.count; fault++) {
        size_t own = fault->macro ? fault->last_line - fault->line + 1 : 0;
        if (own)
            g_hash_table_insert(
                counts, (char *)fault->macro,
                GSIZE_TO_POINTER(GPOINTER_TO_SIZE(g_hash_table_lookup(counts, fault->macro)) +
                                 own));
        line_count += own;
    }
    g_autoptr(GString) names = g_string_new(NULL);
    for (int shown = 0; shown < MOST_SHOWN_MACROS && g_hash_table_size(counts); shown++) {
        GHashTableIter all;
        void *most_name = NULL, *most = NULL;
        g_hash_table_iter_init(&all, counts);
        for (void *name, *count; g_hash_table_iter_next(&all, &name, &count);) {
            most_name = count > most ? name : most_name;
            most = MAX(count, most);
        }
        g_string_append_printf(names, "%s-D%s", shown ? ", " : "", (char *)most_name);
        g_hash_table_remove(counts, most_name);
    }
    if (line_count)
        command_note("the preprocessor leaves out %zu line%s that would need %s%s", line_count,
                     line_count == 1 ? "" : "s", names->str,
                     g_hash_table_size(counts) ? " or others" : "");
}

bool source_note_faults(const struct code *code, bool are_listed)
{
    g_autoptr(GHashTable) lacks = g_hash_table_new(g_str_hash, g_str_equal);
    size_t count = 0, shown_count = 0;
    bool has_error = false;
    for (const struct fault *fault = code->faults.items;
         fault && fault < code->faults.items + code->faults.count; fault++) {
        bool is_first_error = fault->level == FAULT_ERROR && !has_error;
        has_error |= is_first_error;
        if (are_listed || (fault->level == FAULT_NOTE && fault->file))
            continue;
        count++;
        if ((fault->is_lack && !g_hash_table_add(lacks, (char *)fault->message)) ||
            (shown_count >= MOST_SHOWN_FAULTS && !is_first_error))
            continue;
        shown_count++;
        g_autofree char *line = fault->line ? g_strdup_printf(":%u", fault->line) : NULL;
        command_note("%s%s%s%s: %s", fault->file ? fault->file->name : "", line ? line : "",
                     fault->file ? ": " : "", fault_level_names[fault->level], fault->message);
    }
    if (count > shown_count)
        command_note("there are %zu faults in all; --table faults lists them", count);
    if (!are_listed)
        note_macros(code);
    return has_error;
}
