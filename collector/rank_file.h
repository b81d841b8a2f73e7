/* This process's one recording file. Any thread may append to it.
 *
 * When the file can grow no more, there is one warning, and the recording goes on in its live areas
 * alone. Any other failure stops it, and every later call fails quietly. What was written until
 * then stays readable. All of these keep `errno`. */
#pragma once

#include "formats/recording_encode.h"

#include <stdbool.h>

enum {
    LIVE_COLUMN_BYTES = 128 << 10,
};

MUST_USE bool rank_file_create(const struct recording_header *header);
bool rank_file_is_open(void);
bool rank_file_is_full(void);

/* Absolute. A spawned world's is that of the world that started the job. */
const char *rank_file_job_folder(void);

/* Until this is called, a file that cannot grow stops the recording. */
void rank_file_may_fill(void);
MUST_USE bool rank_file_append_block(const struct block_content *content);

/* Appends a zeroed live area and maps it for good. What is stored there outlives the process,
 * unless the file is full: then the area is plain memory. */
MUST_USE void *rank_file_map_area(enum chunk_type type, uint16_t stream, size_t size_bytes);

/* Stops the recording because of `cause`, an errno. */
void rank_file_stop(int cause);

/* Marks the file as finished. Every stream must have been flushed. */
void rank_file_finish(void);

/* For a forked child: forgets the file without touching it. */
void rank_file_disown(void);
