/* Reads another tool's trace into a timeline. An importer takes the place of a merge's first two
 * stages: it fills in the ranks and their rows, and the rest is done as for a recording. */
#pragma once

#include "merger/merge.h"

struct importer {
    const char *const *endings; /* of its files' names; ends with NULL */
    enum origin origin;

    /* The files and folders that belong to the trace, with `path` first. Some may not exist. */
    GStrv (*list_parts)(const char *path);

    /* Calls import_lay_out(), and then fills `merge->rows`, counts the calls of each kind, and
     * either puts the ends of messages into `merge->messages` or sets each rank's tree itself. */
    bool (*fill)(struct merge *merge, const char *path, GError **error);
};

/* By the path's ending, in any letter case. NULL if it is no foreign trace. */
const struct importer *importer_for(const char *path);

/* Stands for the trace's content: each part's size, and a hash of samples of it. */
uint64_t import_identity(const struct importer *importer, const char *path);

/* Makes the ranks, with the world's communicator, and each one's rows. They share one clock. */
void import_lay_out(struct merge *merge, uint32_t rank_count, const uint32_t *thread_counts);
