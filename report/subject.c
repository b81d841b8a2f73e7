#include "report/subject.h"

#include "analysis/registry.h"
#include "analysis/table/page.h"
#include "analysis/table/reshape.h"
#include "formats/checksum.h"
#include "report/saved_tables.h"

#include <inttypes.h>

static void excerpt_free(void *data)
{
    table_release(&((struct excerpt *)data)->table);
    g_free(data);
}

static void make_excerpt(struct excerpt *excerpt, const struct subject *subject,
                         const struct analysis *analysis, const char *order, size_t most_rows)
{
    struct sorted_table sorted = {order, true};
    CLEANUP(table_release) struct table table = {.take_batch = sorted_table_take, &sorted};
    if (analysis_run(analysis, subject->timeline, subject->selection, &table,
                     &excerpt->table.failure)) {
        sorted_table_take(&table, &sorted);
        g_autoptr(GArray) rows = sorted_table_rows(&sorted, NULL, 0);
        table_append_copy(&excerpt->table, &(struct table){table.columns, table.column_count});
        for (guint at = 0; at < MIN(rows->len, most_rows); at++)
            table_add_copy(&excerpt->table,
                           table_row(&sorted.table, g_array_index(rows, uint32_t, at)));
        excerpt->whole_count = sorted.whole_count;
    }
    table_release(&sorted.table);
}

void subject_open(struct subject *subject, const struct timeline *timeline,
                  const struct selection *selection)
{
    subject_release(subject);
    *subject =
        (struct subject){subject->name, timeline, selection,
                         g_hash_table_new_full(g_str_hash, g_str_equal, g_free, excerpt_free),
                         saved_tables_open(timeline, selection)};
}

bool subject_finish(struct subject *subject, GError **error)
{
    if (!timeline_check(subject->timeline, error))
        return false;
    if (subject->saved)
        saved_tables_write(subject->saved);
    return true;
}

/* The findings include advice on loops, which can change while the timeline does not. */
static uint64_t hash_of_advice(struct subject *subject)
{
    const struct table *advice = subject_table(subject, "loop_advice");
    uint64_t hash = 0;
    for (size_t at = 0; at < advice->values.count; at++) {
        struct value value = advice->values.items[at];
        hash = value.type == VALUE_TEXT
                   ? hash_bytes(value.text, strlen(value.text), hash)
                   : hash_number(value.type ? (uint64_t)value.number : 0, hash);
    }
    return hash;
}

const struct excerpt *subject_excerpt(struct subject *subject, const char *name, const char *order,
                                      size_t most_rows)
{

    g_autofree char *key = g_strdup_printf("%s %s %zu", name, order ? order : "", most_rows);
    struct excerpt *excerpt = g_hash_table_lookup(subject->excerpts, key);
    if (excerpt)
        return excerpt;
    excerpt = g_new0(struct excerpt, 1);
    bool rests_on_loops = subject->saved && g_str_equal(name, "findings");
    g_autofree char *saved_key =
        g_strdup_printf("%s %" PRIx64, key, rests_on_loops ? hash_of_advice(subject) : 0);
    if (!subject->saved || !saved_tables_get(subject->saved, saved_key, excerpt)) {
        make_excerpt(excerpt, subject, analysis_find(name, NULL), order, most_rows);
        if (subject->saved)
            saved_tables_put(subject->saved, saved_key, excerpt);
    }
    g_hash_table_insert(subject->excerpts, g_steal_pointer(&key), excerpt);
    return excerpt;
}

const struct table *subject_table(struct subject *subject, const char *name)
{
    return &subject_excerpt(subject, name, NULL, MOST_SORTED_ROWS)->table;
}

struct value subject_metric(struct subject *subject, const char *name, const char *metric)
{
    const struct table *table = subject_table(subject, name);
    for (size_t row = 0; row < table_row_count(table); row++) {
        if (g_str_equal(text_or(table_cell(table, row, "metric"), ""), metric))
            return table_cell(table, row, "value");
    }
    return (struct value){VALUE_UNKNOWN};
}

void subject_release(struct subject *subject)
{
    g_clear_pointer(&subject->excerpts, g_hash_table_unref);
    g_clear_pointer(&subject->saved, saved_tables_free);
}
