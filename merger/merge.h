/* One merge, and its stages in order. Each stage spreads over the mergers and their cores:
 *
 * - survey: every file's header and definitions: clocks, communicators, rows
 * - correct_clocks: with several machines, rehearsals of the next two that bound their clocks
 * - read_ranks: calls and samples into rows; message ends and arrivals into shuffles
 * - match_messages, match_collectives: by receiver, and by block of a communicator's collectives
 * - build_index: the tiles, from the rows just written, while matching goes on
 * - assemble: the mergers' parts into one file, with the names of all places */
#pragma once

#include "formats/draft_file.h"
#include "merger/clock_bounds.h"
#include "merger/communicators.h"
#include "merger/flaws.h"
#include "merger/folder.h"
#include "merger/progress.h"
#include "merger/pushes.h"
#include "merger/shuffle.h"

struct merged_rank {
    struct timeline_rank record;
    const struct run_clock *clock; /* NULL for a missing rank */
    int64_t first_loss_ns;         /* INT64_MAX if nothing is missing in its midst */
    uint64_t surveyed_time;        /* its file's last, in that file's unit */
    uint32_t peer_count;
    int64_t work_begin_ns; /* these two as a rehearsal saw them */
    int64_t work_end_ns;
};

/* Why the ranks are read and matched. */
enum purpose {
    FOR_TIMELINE,
    FOR_CLOCKS,
    FOR_PUSHES,
};

/* What outlasts an attempt that has found messages going backwards. */
struct corrections {
    bool has_pushes; /* on any merger */
    ByteVector fit;
    struct pushes pushes;
};

struct merge {
    const struct recording_folder *folder; /* NULL for a foreign trace */
    struct mergers *mergers;
    struct progress progress;
    uint32_t rank_count;
    uint32_t row_count;
    uint32_t first_own_rank; /* this merger's share */
    uint32_t end_own_rank;
    struct merged_rank *ranks;
    struct timeline_row *rows; /* only its own, until the first merger has gathered them */
    uint64_t recorded_bytes;
    uint32_t kind_by_call[MAX_CALL_ID + 1]; /* for a rank whose own definitions are lost */
    enum purpose purpose;
    struct corrections *corrections;
    _Atomic uint64_t new_push_count;

    GMutex lock; /* guards these while workers run */
    struct timeline_header header;
    GError *read_failure;
    struct clocks clocks;
    struct clock_bounds bounds;
    struct communicators communicators;
    VECTOR(struct collective_block_entry) collective_blocks;

    struct timeline_lane *lanes; /* those that it has built */
    struct names names;
    struct flaws flaws;
    struct append_file *out;
    int out_fd;
    const char *path; /* of the timeline */
    int scratch_fd;   /* these two make a further shuffle; flush `scratch` before reading it */
    struct append_file *scratch;
    struct shuffle *messages;
    struct shuffle *arrivals;
    struct shuffle *part_collectives;
};

/* `world_size` is less than `rank_count` if some ranks were spawned. */
void merge_make_ranks(struct merge *merge, uint32_t rank_count, uint32_t world_size);

/* Once each rank has its clock and its number of rows. */
void merge_make_rows(struct merge *merge);

/* Also for the rank after the last. */
static inline uint32_t merge_first_row(const struct merge *merge, uint32_t rank)
{
    return rank < merge->rank_count ? merge->ranks[rank].record.first_row : merge->row_count;
}

/* Any thread may call these three. The first makes merge_read() fail, for a file that may be sound:
 * a timeline without it would be kept and taken as all there is. The last releases `bounds`. */
void merge_fail_reading(struct merge *merge, const GError *error);
void merge_add_trust(struct merge *merge, const struct timeline_trust *part);
void merge_add_bounds(struct merge *merge, struct clock_bounds *bounds);

/* Empties the shuffles, and reads the ranks into them for a purpose. Each merger then has the ends
 * that it is to match. */
MUST_USE bool merge_read(struct merge *merge, enum purpose purpose, GError **error);

/* Whether any merger has found pushes since this was last asked. */
bool merge_has_new_pushes(struct merge *merge);

/* Whether any merger has failed to read its scratch file. */
MUST_USE bool merge_check_scratch(struct merge *merge, GError **error);

void survey(struct merge *merge);
MUST_USE bool correct_clocks(struct merge *merge, GError **error);
void read_ranks(struct merge *merge);
void match_messages(struct merge *merge);

/* The first takes this merger's arrivals. The second joins them with the others'. */
void match_collectives(struct merge *merge);
MUST_USE bool match_collectives_across(struct merge *merge, GError **error);

/* The first builds the lanes within this merger's rows, which are `draft`'s. The second builds the
 * rest, and frees the index. */
struct index *build_index(struct merge *merge, const struct timeline *draft);
void build_index_across(struct index *index);

/* Saves what it resolves in `output_folder`, and reuses what was saved there or in the recording.
 */
void resolve_symbols(struct merge *merge, const char *output_folder);

/* `draft` is the first merger's, who commits it. */
MUST_USE bool assemble(struct merge *merge, struct draft_file *draft, GError **error);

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
    const struct retiming *retiming; /* or only these last two */
};

/* Merges into the first merger's draft, and commits it. The others give only its `path`. */
MUST_USE bool merge_run(const struct merge_input *input, struct mergers *mergers,
                        struct draft_file *draft, const struct merge_observer *observer,
                        GError **error);
