#include "analysis/export/paraver/cut.h"
#include "analysis/paraver/reader.h"
#include "formats/paraver_numbers.h"

static bool write_text(const char *path, GString *text, GError **error)
{
    bool is_written = g_file_set_contents_full(path, text->str, (gssize)text->len,
                                               G_FILE_SET_CONTENTS_NONE, 0666, error);
    g_string_free(text, true);
    return is_written;
}

static bool write_trace(const struct export_job *job, GError **error)
{
    g_auto(GStrv) parts = paraver_list_parts(job->path);
    CLEANUP(cut_release) struct cut cut = cut_new(job);
    return cut_write_records(&cut, parts[0], error) && write_text(parts[1], cut_pcf(&cut), error) &&
           write_text(parts[2], cut_row(&cut), error) && paraver_check(cut.trace, error);
}

const struct exporter paraver_exporter = {(const char *const[]){".prv", ".prv.gz", NULL},
                                          paraver_list_parts, NULL, write_trace};
