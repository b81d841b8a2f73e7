/* Writes a timeline, or a part of it, in another tool's format. */
#pragma once

#include "analysis/selection.h"
#include "merger/progress.h"

struct export_job {
    const struct timeline *timeline;
    const struct selection *selection;
    const char *path; /* in an empty folder, and with the name that the user gave */
    struct progress *progress;
};

struct exporter {
    const char *const *endings; /* of its files' names; ends with NULL */

    /* All that it writes for `path`, with `path` first. */
    GStrv (*list_parts)(const char *path);

    /* NULL unless the last of those is a folder. Says whether one is an earlier export's, and holds
     * nothing else. */
    bool (*owns_folder)(const char *folder, const char *path);

    bool (*write)(const struct export_job *job, GError **error);
};

/* By the path's ending, in any letter case. NULL, with `error` naming the choices, if none has it.
 */
const struct exporter *exporter_for(const char *path, GError **error);

/* Fails if the export would replace anything of `input`, a recording, or a folder not its own. */
MUST_USE bool export_check(const struct exporter *exporter, const char *input, const char *path,
                           GError **error);

/* Nothing at `path` or beside it changes until all parts are whole. */
MUST_USE bool export_write(const struct exporter *exporter, const struct timeline *timeline,
                           const struct selection *selection, const char *path,
                           const struct merge_observer *observer, GError **error);
