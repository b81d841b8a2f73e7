/* One merge, and its stages in order. Each stage spreads over the cores:
 *
 *   survey            every file's header and definitions: clocks, communicators, rows
 *   read_ranks        each rank's calls and samples into its rows; message ends and arrivals into
 * shuffles resolve_symbols   places to functions and lines match_messages    each receiver's
 * messages match_collectives each block of each communicator's collectives build_index       the
 * tiles, from the rows just written, while matching goes on */
#pragma once

#include "merger/clocks.h"
#include "merger/communicators.h"
#include "merger/folder.h"
#include "merger/problems.h"
#include "merger/progress.h"
#include "merger/shuffle.h"

struct merged_rank {
    struct timeline_rank record;
    const struct run_clock *clock; /* NULL for a missing rank */
    int64_t first_loss_ns;         /* INT64_MAX if nothing is missing in its midst */
};

struct merge {
    const struct recording_folder *folder; /* NULL for a foreign trace */
    struct progress progress;
    uint32_t rank_count;
    uint32_t row_count;
    struct merged_rank *ranks;
    struct timeline_row *rows;
    uint64_t recorded_bytes;
    uint32_t kind_by_call[MAX_CALL_ID + 1]; /* for a rank whose own definitions are lost */

    GMutex lock; /* guards these three while workers run */
    struct timeline_header header;
    GHashTable *clocks;
    struct communicators communicators;

    struct names names;
    struct problems problems;
    struct append_file *out;
    int scratch_fd; /* these two make a further shuffle; flush `scratch` before reading it */
    struct append_file *scratch;
    struct shuffle *messages;
    struct shuffle *arrivals;
};

/* `world_size` is less than `rank_count` if some ranks were spawned. */
void merge_make_ranks(struct merge *merge, uint32_t rank_count, uint32_t world_size);

/* Once each rank has its clock and its number of rows. */
void merge_make_rows(struct merge *merge);

void merge_add_trust(struct merge *merge, const struct timeline_trust *part);

void survey(struct merge *merge);
void read_ranks(struct merge *merge);
void match_messages(struct merge *merge);
void match_collectives(struct merge *merge);

/* Saves what it resolves in `output_folder`, and reuses what was saved there or in the recording.
 */
void resolve_symbols(struct merge *merge, const char *output_folder);

/* Returns the list of lanes. */
struct record_list build_index(const struct timeline *draft, struct append_file *out,
                               struct progress *progress);

/* The file's header then holds its rank in the whole recording. */
struct recording_file *survey_open_rank(const struct recording_folder *folder, uint32_t rank,
                                        GError **error);

/* The hashes that a merge of the recording, as it is now, would store. */
struct timeline_source survey_source(const struct recording_folder *folder);

struct merge_input {
    const struct recording_folder *folder; /* or else the next two */
    const struct importer *importer;
    const char *path;
    uint64_t id;
};

/* Merges into the draft and commits it. Returns the open timeline, or NULL with `error` filled. */
struct draft_file;
MUST_USE struct timeline *merge_run(const struct merge_input *input, struct draft_file *draft,
                                    const struct merge_observer *observer, GError **error);
