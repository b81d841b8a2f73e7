/* libFuzzer's entry: reads its input as FUZZ_FILE, which is Fortran, and makes a table of it. See
 * scripts/fuzz. */
#include "analysis/structure/rows.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size_bytes);

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size_bytes)
{
    static const char *const names[] = {"source_variables", "source_tree", "source_loops",
                                        "source_faults"};
    CLEANUP(kept_code_release) struct kept_code kept = {0};
    struct source_options options = {(char *)g_getenv("FUZZ_FILE"), .kept = &kept};
    if (!g_file_set_contents_full(options.folder, (const char *)bytes, (gssize)size_bytes,
                                  G_FILE_SET_CONTENTS_NONE, 0600, NULL))
        abort();
    for (size_t at = 0; at < G_N_ELEMENTS(names); at++) {
        const struct analysis *analysis = analysis_find(names[at], NULL);
        CLEANUP(table_release) struct table table = {analysis->columns, analysis->column_count};
        analysis->fill(&table, NULL, &(struct selection){.source_options = &options});
        g_assert_true(!table.failure && table.values.count % table.column_count == 0);
        for (const struct value *value = table.values.items;
             value && value < table.values.items + table.values.count; value++)
            g_assert_true(value->type != VALUE_TEXT || g_utf8_validate(value->text, -1, NULL));
    }
    return 0;
}
