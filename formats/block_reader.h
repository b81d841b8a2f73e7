/* Unpacks the blocks of one stream of a recording in order, skipping the damaged ones. */
#pragma once

#include "formats/recording_file.h"

#include <zstd.h>

enum {
    /* Zeros after each column, so that a record's fields need no check of their own. */
    COLUMN_SLACK_BYTES = 512,
};

struct block_reader {
    struct recording_file *file;
    const struct recorded_stream *stream;
    ZSTD_DCtx *zstd;
    size_t next_block;
    uint64_t next_sequence;
    uint64_t stored_bytes; /* of the blocks read so far */
    ByteVector packed;
    ByteVector plain;

    struct block_position position;
    bool follows_loss; /* something is missing before this block, or before the end */
    const uint8_t *tokens;
    const uint8_t *tokens_end;
    const uint8_t *times;
    const uint8_t *times_end;
};

/* `reader` starts zeroed, and keeps its buffers from one stream to the next. */
void block_reader_start(struct block_reader *reader, struct recording_file *file,
                        const struct recorded_stream *stream);
void block_reader_release(struct block_reader *reader);

/* False after the last block. Damage is added to the file's list. */
bool block_reader_next(struct block_reader *reader);

/* For a block that was intact but made no sense: notes that, and drops the rest of it. */
void block_reader_reject(struct block_reader *reader);
