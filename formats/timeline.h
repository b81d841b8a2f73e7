/* Reads a memory-mapped timeline. Opening reads no events, and any thread may read.
 *
 * Every read is checked. One that fails gives zeros or nothing and marks the timeline as damaged,
 * so a query needs no error paths: its caller asks timeline_check() before it trusts the answer. */
#pragma once

#include "formats/compiler.h"
#include "formats/packed_table.h"
#include "formats/timeline_layout.h"

#include <glib.h>
#include <stdbool.h>

#define TIMELINE_ENDING ".rtl"
#define TIMELINE_FILE_NAME "timeline" TIMELINE_ENDING

struct timeline {
    struct timeline_header header;
    char *path;
    char *recording_path; /* these two are set by whoever opens it for a recording */
    bool is_fresh;        /* it has only just been merged */
    uint32_t rank_count;
    uint32_t row_count;
    uint32_t kind_count;
    uint32_t site_count;
    uint32_t problem_count;
    const struct timeline_kind *kinds;
    const struct timeline_site *sites;
    const uint32_t *problems;
    const char *text;
    const struct timeline_part *parts;
    uint32_t part_count;
    struct timeline_mapping *mapping;
};

/* Both return NULL and fill `error` on failure. `fd` stays the caller's; `path` only names it. */
MUST_USE struct timeline *timeline_open(const char *path, GError **error);
MUST_USE struct timeline *timeline_open_fd(int fd, const char *path, GError **error);

/* For the merger, which reads back the rows of a file that has no header yet. */
MUST_USE struct timeline *timeline_open_draft(int fd, const struct timeline_header *header,
                                              const char *path, GError **error);
bool timeline_has_ending(const char *path);
void timeline_close(struct timeline *timeline);

typedef struct timeline Timeline;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Timeline, timeline_close)

/* For one of several processes that share the file: keeps less of it resident, by the kernel's own
 * count, or none for now. */
void timeline_limit_residence(const struct timeline *timeline, size_t size_bytes);
void timeline_give_back(const struct timeline *timeline);

/* False, with `error` filled, once any read has met damage. */
MUST_USE bool timeline_check(const struct timeline *timeline, GError **error);
void timeline_mark_damaged(const struct timeline *timeline);

/* Valid UTF-8 without control characters, owned by the timeline. It is not markup. */
const char *timeline_text(const struct timeline *timeline, uint32_t offset);
const char *timeline_kind_name(const struct timeline *timeline, uint32_t kind);

/* False also for computing, for OpenMP's waits and for a pause. */
bool timeline_kind_is_mpi(const struct timeline *timeline, uint32_t kind);

/* Of all kinds, whether MPI's or not. */
uint64_t timeline_call_count(const struct timeline *timeline);
struct timeline_rank timeline_rank(const struct timeline *timeline, uint32_t rank);
struct timeline_row timeline_row(const struct timeline *timeline, uint32_t row);
struct timeline_place timeline_place(const struct timeline *timeline, uint32_t place);
struct timeline_frame timeline_frame(const struct timeline *timeline, uint32_t frame);

/* The world ranks of its `size` members, or NULL if they are the world's, in order. */
const int32_t *timeline_members(const struct timeline *timeline,
                                const struct timeline_communicator *communicator);

/* Where a timeline goes whose recording cannot be written to. The caller frees it. */
char *timeline_path_in_cache(uint64_t recording_id);

/* NULL when damaged. At least 16 more bytes are readable after the extent. */
const uint8_t *timeline_bytes(const struct timeline *timeline, struct extent extent);
struct table_input timeline_tables(const struct timeline *timeline, struct extent extent);
void timeline_read_record(const struct timeline *timeline, struct record_list list, uint64_t index,
                          void *record, size_t record_bytes);

/* From a part's own numbers to the timeline's. An empty one changes nothing. */
struct renumbering {
    const uint32_t *numbers;
    size_t count;
};

/* For the sites or the frames in `content`. */
struct renumbering timeline_renumbering(const struct timeline *timeline, struct extent content,
                                        enum part_numbers which);

static inline int64_t renumber(struct renumbering by, int64_t number)
{
    return (uint64_t)number < by.count ? by.numbers[number] : number;
}

#define TIMELINE_RECORD(timeline, type, list, index)                                               \
    __extension__({                                                                                \
        type record_;                                                                              \
        timeline_read_record(timeline, list, index, &record_, sizeof record_);                     \
        record_;                                                                                   \
    })
