/* Finds the recording that a path means. */
#pragma once

#include "formats/recording_layout.h"
#include "merger/open.h"

struct recording_folder {
    char *path;
    struct recording_header header; /* of its lowest readable rank */
    uint64_t id;
};

/* Release `folder`, which starts zeroed, either way. */
MUST_USE bool recording_folder_find(struct recording_folder *folder, const char *input,
                                    const struct merge_observer *observer, GError **error);
void recording_folder_release(struct recording_folder *folder);

char *rank_file_path(const char *folder, uint32_t rank);

/* The ranks that have a file there, ascending, as uint32_t. NULL if it cannot be listed. */
GArray *list_rank_files(const char *folder, GError **error);
