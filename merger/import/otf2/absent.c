#include "merger/import/import.h"
#include "merger/import/otf2/archive_files.h"

static bool refuse(struct merge *merge, const char *path, GError **error)
{
    (void)merge;
    return archive_fail_without_library(path, error);
}

const struct importer otf2_importer = {ARCHIVE_ENDINGS, ORIGIN_OTF2, archive_list_parts, refuse};
