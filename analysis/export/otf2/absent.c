#include "analysis/export/export.h"
#include "merger/import/otf2/archive_files.h"

static bool refuse(const struct export_job *job, GError **error)
{
    return archive_fail_without_library(job->path, error);
}

const struct exporter otf2_exporter = {ARCHIVE_ENDINGS, archive_list_parts, NULL, refuse};
