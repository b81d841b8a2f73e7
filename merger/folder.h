/* Finds the recording that a path means. */
#pragma once

#include "formats/recording_layout.h"
#include "formats/vector.h"
#include "merger/open.h"

/* One MPI_COMM_WORLD. Spawned ones take the next ranks, in the order in which they started. */
struct world {
    char *path;
    struct recording_header header; /* of its lowest readable rank */
    uint32_t first_rank;
};

struct recording_folder {
    char *path;
    struct recording_header header; /* of the first world */
    uint64_t id;
    uint32_t rank_count;
    VECTOR(struct world) worlds;
};

/* Release `folder`, which starts zeroed, either way. */
MUST_USE bool recording_folder_find(struct recording_folder *folder, const char *input,
                                    const struct merge_observer *observer, GError **error);
void recording_folder_release(struct recording_folder *folder);

/* The path of the recording, where the newest in a folder of them may be a disturbed one. What is
 * no folder stays as it is. The caller frees it. */
MUST_USE char *recording_folder_latest(const char *input, const struct merge_observer *observer,
                                       GError **error);

const struct world *recording_folder_world(const struct recording_folder *folder, uint32_t rank);
char *recording_folder_rank_path(const struct recording_folder *folder, uint32_t rank);

char *rank_file_path(const char *folder, uint32_t rank);

/* The ranks that have a file there, ascending, as uint32_t. NULL if it cannot be listed. */
GArray *list_rank_files(const char *folder, GError **error);
