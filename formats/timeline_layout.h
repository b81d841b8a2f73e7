/* The bytes of a timeline. It is derived from a recording, so any change here only needs a new
 * TIMELINE_VERSION. Times are nanoseconds from the start of the run's first call.
 *
 * A row is one thread of one rank. Its calls last at least 1 ns and never overlap, so a row and a
 * time name a call. Structures that start with `checksum` are the records of a list. */
#pragma once

#include "formats/vocabulary.h"

#include <stdint.h>

#define TIMELINE_MAGIC "RANKTIME"

enum {
    TIMELINE_VERSION = 5,
    TIMELINE_SLACK_BYTES = 16, /* the file ends with these, for readers that load whole words */
    CALLS_PER_BLOCK = 1024,
    MESSAGES_PER_BLOCK = 256,
    MESSAGE_TREE_FANOUT = 8,
    COLLECTIVES_PER_BLOCK = 4096,
    TILE_SHIFT = 8,
    TILE_CELLS = 1 << TILE_SHIFT,
    GROUP_SHIFT = 2, /* a lane of level n stands for 4^n rows */
    PRESENT_BITS = 44,
    MAX_KINDS = 1 << 12,
    SHARE_FULL = 63,
    PART_SHIFT = 44,
};

#define NO_ROW UINT32_MAX

/* Bytes that are read, and checked, as a whole. */
struct extent {
    uint64_t offset;
    uint32_t size_bytes;
    uint32_t checksum;
};

/* Records that are read, and checked, one by one. */
struct record_list {
    uint64_t offset;
    uint64_t count;
};

enum part_numbers {
    PART_SITES,
    PART_FRAMES,
    PART_NUMBERINGS,
};

/* What one merger of several wrote. An offset has its part above PART_SHIFT, and counts from that
 * part's base. Sites and frames in it have its own numbers, and those of part 0 are the timeline's.
 */
struct timeline_part {
    uint64_t base;
    struct extent numbers[PART_NUMBERINGS]; /* the timeline's uint32 for each of its own */
};

/* What a row can be doing. Calls follow from KIND_FIRST_CALL. */
enum {
    KIND_UNRECORDED,
    KIND_COMPUTING,
    KIND_FIRST_CALL,
};

struct timeline_kind {
    uint32_t name; /* an offset for timeline_text(), like all text */
    uint16_t call_class;
    uint16_t present_bit; /* past PRESENT_BITS kinds, the commonest calls share the last bit */
    uint64_t count;
};

/* One call made from one frame. Site 0 stands for a lost stretch of the recording. */
struct timeline_site {
    uint32_t kind;
    uint32_t frame;
};

/* A place in the code. Place 0 is unknown, as is any empty text. */
struct timeline_place {
    uint32_t checksum;
    uint32_t module;
    uint32_t function;
    uint32_t file;
    uint32_t line;
    uint32_t inlined_into; /* a later place, or 0 */
    uint64_t module_offset;
};

/* A place with all its callers that are known. Frame 0 is unknown. */
struct timeline_frame {
    uint32_t checksum;
    uint32_t place;
    uint32_t caller; /* an earlier frame, or 0 */
    uint32_t unused;
};

/* Each with its subject and its amount. A counter's series has the text of its name as index. */
enum series_type {
    SERIES_ON_CPU,         /* frame, nanoseconds */
    SERIES_OFF_CPU,        /* frame, nanoseconds */
    SERIES_REGIONS,        /* text, its length; but 0 inside another of its name */
    SERIES_VALUES,         /* text, see series.h; the detail is a double's bits */
    SERIES_TEAMS,          /* frame, its length; the detail numbers the team within its rank */
    SERIES_TEAM_WORK,      /* frame, a piece's length less the waits for OpenMP */
    SERIES_SAMPLED_COUNTS, /* frame, count */
    SERIES_CALL_COUNTS,    /* kind, count */
    SERIES_FIRST_FOREIGN,  /* see foreign_layout.h */
};

/* The index of a second series of regions or teams. One that holds a pause has no amount in the
 * first, and here an event for each piece between its pauses. */
enum {
    SPAN_PIECES = 1,
};

static inline bool series_has_frames(enum series_type type)
{
    return type <= SERIES_SAMPLED_COUNTS && type != SERIES_REGIONS && type != SERIES_VALUES;
}

struct timeline_series {
    uint32_t checksum;
    uint32_t type;
    uint64_t index;
    struct record_list nodes; /* the root is the last */
};

struct series_node {
    uint32_t checksum;
    uint16_t child_count;
    uint16_t has_frames; /* as its subjects */
    uint64_t first_child;
    int64_t begin_ns;
    int64_t end_ns;
    struct extent content; /* events in a leaf, and else totals */
};

/* A stretch of a row of which a full file kept only the totals. */
struct summed_stretch {
    int64_t begin_ns;
    int64_t end_ns;
    struct extent totals;
};

struct timeline_module {
    uint32_t checksum;
    uint32_t path;
    uint32_t build_id;
    uint32_t rank_count; /* that loaded it */
};

enum dominance {
    DOMINANT_UNRECORDED,
    DOMINANT_COMPUTING,
    DOMINANT_TOP_CALL,
};

/* The summary of one lane over one bin of time. A tie goes to the lower kind. */
struct cell {
    uint64_t present : PRESENT_BITS; /* a bit for each kind that occurs, however briefly */
    uint64_t top_call : 12;          /* the call with the most time, or 0 without calls */
    uint64_t call_share : 6;         /* time in calls, from 0 to SHARE_FULL, rounded up */
    uint64_t dominance : 2;          /* the kind with the most time: see cell_dominant() */
};
_Static_assert(sizeof(struct cell) == 8, "cells are stored as they are");

static inline uint32_t cell_dominant(struct cell cell)
{
    return cell.dominance == DOMINANT_TOP_CALL ? cell.top_call : cell.dominance;
}

/* TILE_CELLS cells. A busy tile has two children, each half as long. A lane's root is its last. */
struct tile_node {
    uint32_t checksum;
    uint32_t has_children;
    uint32_t children[2];
    uint64_t call_count; /* an estimate, for the cost of a scan */
    struct extent cells;
};

struct timeline_lane {
    uint32_t checksum;
    uint32_t unused;
    struct record_list tiles;
};

struct call_block_entry {
    uint32_t checksum;
    uint32_t totals_block; /* the block before which `totals` were taken: this or an earlier one */
    uint64_t first_call;
    int64_t begin_ns;
    int64_t end_ns;
    struct extent calls;
    struct extent details;
    struct extent totals;
};

struct call {
    int64_t site;
    int64_t begin_ns;
    int64_t end_ns;
};

struct timeline_row {
    uint32_t checksum;
    uint32_t rank;
    uint32_t thread;
    uint32_t
        ends_in_call; /* its last call never returned, and lasts for as long as its rank lived */
    int64_t begin_ns;
    int64_t end_ns;
    int64_t work_begin_ns; /* after start-up */
    int64_t work_end_ns;   /* before shutdown */
    uint64_t call_count;
    struct record_list blocks;
    struct extent totals;
    struct record_list series;
    struct summed_stretch summed;
    int64_t unsampled_from_ns; /* since its file was full; or 0 */
    /* So that the totals of its work need no block. Zeros for one that stands for polls. Their
     * sites are numbered like those in `totals`' part. */
    struct call first_call;
    struct call last_call;
};

/* A message with an end missing has NO_ROW there, and the other end's time for both. */
struct message {
    uint32_t sender_row;
    uint32_t receiver_row;
    int64_t sent_ns;     /* the start of the sending call */
    int64_t posted_ns;   /* the start of the receiving call */
    int64_t received_ns; /* the end of the call that completed the receive */
    int64_t size_bytes;  /* as received; as sent if it never was, or went to its own row */
    int32_t tag;
    uint32_t communicator;
};

/* A rank's incoming messages, in the order in which their receives were posted, form a tree whose
 * leaves are blocks. The root is the last node. */
struct message_node {
    uint32_t checksum;
    uint32_t child_count;
    uint64_t first_child;
    uint64_t matched_count; /* the times and the sample are of these alone */
    int64_t begin_ns;
    int64_t end_ns;
    int64_t first_received_ns;
    struct message sample; /* so that far views read no blocks */
    struct extent messages;
};

/* What a recording says of a rank as a whole. */
enum rank_flag {
    RANK_IS_RECORDED = 1 << 0,
    RANK_KNOWS_HANDLES = 1 << 1,
    RANK_SHUT_DOWN = 1 << 2, /* it has entered MPI_Finalize */
    RANK_WAS_PAUSED = 1 << 3,
    RANK_LOST_CALLS = 1 << 4, /* to damage or a full file */
    RANK_HID_CALLS = 1 << 5,  /* by making them inside MPI's callbacks */
};

struct timeline_rank {
    uint32_t checksum;
    uint32_t first_row;
    uint32_t row_count; /* at least 1, also for a missing rank */
    uint32_t host;
    uint32_t is_missing;
    uint32_t flags;
    /* Its last sign of life when its calls were read, and in the survey before any rank's were. */
    int64_t alive_ns;
    int64_t surveyed_ns;
    struct extent loose_ends;
    struct record_list message_tree;
    struct extent facts; /* three texts for each: its thread or nothing, its name and its value */
    struct extent topology; /* hwloc's XML and a zero; only one rank of a host has it */
};

/* Communicator 0 stands for none. */
struct timeline_communicator {
    uint32_t checksum;
    uint32_t is_world;
    uint32_t size;         /* of both groups together */
    uint32_t first_size;   /* less than `size` on an intercommunicator */
    struct extent members; /* int32 world ranks; empty when they are the world's, in order */
};

/* Sorted by communicator, then by first_ordinal. */
struct collective_block_entry {
    uint32_t checksum;
    uint32_t communicator;
    uint64_t first_ordinal;
    struct extent collectives;
};

/* How far the whole timeline can be trusted. */
struct timeline_trust {
    uint64_t missing_ranks;
    uint64_t unfinished_ranks;
    uint64_t full_finished_ranks; /* those of them that reached MPI_Finalize with a full file */
    uint64_t damaged_blocks;
    uint64_t calls_in_progress;
    uint64_t unrecorded_calls;
    uint64_t folded_polls;
    uint64_t matched_messages;
    uint64_t unmatched_messages;
    uint64_t uncertain_messages;
    uint64_t ambiguous_messages;
    uint64_t backward_messages;
    uint64_t paused_messages;
    uint64_t matched_collectives;
    uint64_t unmatched_collectives;
    uint64_t summed_calls;
    uint64_t unpaired_regions;
    uint64_t moved_calls;
    uint64_t clock_count;
};

enum origin {
    ORIGIN_RECORDING,
    ORIGIN_PARAVER,
    ORIGIN_OTF2,
    ORIGIN_PREDICTION,
};

/* Says which state of which recording a timeline was made from. */
struct timeline_source {
    uint64_t recording_id;
    uint64_t content_hash; /* of each file's committed length */
    uint64_t touch_hash;   /* of the files' times: only says that damage may have been mended */
    uint64_t is_complete;
};

struct timeline_header {
    char magic[8];
    uint32_t version;
    uint32_t checksum; /* of all that follows */
    uint64_t size_bytes;
    struct timeline_source source;
    struct timeline_trust trust;
    int64_t start_unix_ns;
    int64_t duration_ns;
    uint64_t spawned_ranks; /* the last ones */
    uint32_t program;
    uint32_t root_shift; /* a root tile's cells are 2^root_shift ns long */
    struct extent text;
    struct extent kinds;
    struct extent sites;
    struct extent problems; /* uint32 texts, each naming a file and a cause */
    struct record_list ranks;
    struct record_list rows;
    struct record_list lanes; /* level 0, which is the rows, then each level above */
    struct record_list communicators;
    struct record_list collectives;
    struct record_list places;
    struct record_list frames;
    struct record_list modules;
    struct extent parts; /* empty if one merger wrote it all */
    uint64_t unlinked_clocks;
    int64_t clock_error_ns; /* -1 if no bound is known */
    uint64_t origin;
    struct extent foreign; /* what else a foreign trace says: see foreign_layout.h */
};

static inline uint32_t lane_count_at(uint32_t row_count, uint32_t level)
{
    return (uint32_t)((((uint64_t)row_count - 1) >> (GROUP_SHIFT * level)) + 1);
}

/* The level at which one lane stands for all rows. */
static inline uint32_t lane_top_level(uint32_t row_count)
{
    uint32_t level = 0;
    while (lane_count_at(row_count, level) > 1)
        level++;
    return level;
}

static inline uint64_t lane_index(uint32_t row_count, uint32_t level, uint32_t lane)
{
    uint64_t index = lane;
    for (uint32_t below = 0; below < level; below++)
        index += lane_count_at(row_count, below);
    return index;
}
