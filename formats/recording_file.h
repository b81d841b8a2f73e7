/* Opens one rank's recording and finds its blocks. The rank may have been killed, or still run. */
#pragma once

#include "formats/error.h"
#include "formats/recording_layout.h"
#include "formats/vector.h"

struct stored_block {
    uint64_t offset; /* of its chunk */
    struct chunk_header chunk;
    struct block_header header;
};

struct recorded_stream {
    VECTOR(struct stored_block) blocks;
    bool has_live_block;
    struct block_header live; /* what the rank had not yet appended */
    uint8_t *live_bytes;      /* its tokens, then its times */
    uint64_t awaited_offset;
    size_t awaited_bytes;
    uint64_t summed_until_block; /* the missing blocks before this one are in the file's totals */
};

struct recording_file {
    char *path;
    int fd;
    struct recording_header header;
    uint64_t size_bytes;
    uint64_t content_hash; /* changes whenever the rank has recorded more */
    int64_t touch_ns;
    uint64_t last_time;
    struct clock_anchor last_anchor;
    struct recorded_stream definitions;
    struct recorded_stream samples;
    VECTOR(struct recorded_stream) streams;
    VECTOR(struct total_record) totals;
    uint64_t requests_offset;
    uint64_t request_slot_count;
    bool has_lost_bytes;
    GPtrArray *damage; /* a message for each damaged stretch met so far */
};

/* Fails, naming the cause, unless `path` starts with a sound header of a version we can read. */
MUST_USE bool recording_read_header(const char *path, struct recording_header *header,
                                    GError **error);

/* Whether it starts like a recording, of whatever version and however damaged. */
bool recording_has_magic(const char *path);

/* Damage after the header is no failure: it is skipped and listed. */
MUST_USE struct recording_file *recording_file_open(const char *path, GError **error);
void recording_file_close(struct recording_file *file);

typedef struct recording_file RecordingFile;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RecordingFile, recording_file_close)

PRINTF_LIKE(2, 3)
void recording_file_add_damage(struct recording_file *file, const char *format, ...);

/* The open requests among those that the stream's last wait was given. The caller frees them. */
struct request_slot *recording_file_awaited(const struct recording_file *file, uint32_t stream,
                                            size_t *count);
