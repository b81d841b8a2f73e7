/* libFuzzer's entry: writes its input over the file FUZZ_FILE, and then merges FUZZ_TRACE, fills a
 * table, reads every row as Paraver's records and exports a cut. To keep runs short, the input's
 * size chooses the table and the format. See scripts/fuzz. */
#include "analysis/export/export.h"
#include "analysis/paraver/reader.h"
#include "analysis/registry.h"
#include "merger/open.h"

#include <stdio.h>

enum {
    MOST_ROWS = 64, /* a header of a few bytes may ask for a million, which only takes time */
};

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size_bytes);

static void read_rows(const struct timeline *timeline, const struct selection *selection)
{
    static const struct paraver_filter all = {ALL_STREAMS};
    g_autoptr(ParaverTrace) trace = paraver_trace_open(timeline, selection, NULL);
    CLEANUP(paraver_reader_release) struct paraver_reader reader = {0};
    if (!paraver_prepare(trace, &all, NULL))
        return;
    for (uint32_t row = 0; row < timeline->row_count; row++) {
        paraver_reader_start(&reader, trace, &all, row, 0);
        int64_t last_ns = 0;
        for (const struct foreign_record *record; (record = paraver_reader_next(&reader));) {
            g_assert_cmpint(record->time_ns, >=, last_ns);
            last_ns = record->time_ns;
        }
    }
}

static void fill_table(const struct timeline *timeline, const struct selection *selection,
                       size_t choice)
{
    size_t count = 1;
    while (analyses[count])
        count++;
    CLEANUP(table_release) struct table table = {0};
    g_assert_true(analysis_run(analyses[choice % count], timeline, selection, &table, NULL));
}

static void export_cut(const struct timeline *timeline, struct selection *selection, size_t choice)
{
    static const char *const names[] = {"cut.prv", "cut.pftrace"};
    g_autofree char *path =
        g_build_filename(g_get_tmp_dir(), names[choice % G_N_ELEMENTS(names)], NULL);
    selection->from_ns = selection->to_ns / 4;
    g_assert_true(export_write(exporter_for(path, NULL), timeline, selection, path,
                               &(struct merge_observer){0}, NULL));
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size_bytes)
{
    if (!g_file_set_contents_full(g_getenv("FUZZ_FILE"), (const char *)bytes, (gssize)size_bytes,
                                  G_FILE_SET_CONTENTS_NONE, 0600, NULL))
        abort();
    g_autoptr(GError) error = NULL;
    g_autoptr(Timeline) timeline =
        merger_open(g_getenv("FUZZ_TRACE"), MERGE_ALWAYS, &(struct merge_observer){0}, &error);
    CLEANUP(selection_release) struct selection selection = {0};
    if (!timeline || timeline->row_count > MOST_ROWS ||
        !selection_parse(&selection, &(struct selection_text){0}, timeline, NULL))
        return 0;
    fill_table(timeline, &selection, size_bytes);
    read_rows(timeline, &selection);
    export_cut(timeline, &selection, size_bytes);
    return 0;
}
