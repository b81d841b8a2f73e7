/* Decodes a recording's samples. Times stay in the recording's unit. */
#pragma once

#include "formats/block_reader.h"

struct recorded_sample {
    enum sample_token type; /* on or off the CPU, or a counter */
    uint32_t thread;
    uint32_t counter;
    uint32_t frame; /* as the resolver numbered it, or 0 */
    uint64_t time;
    int64_t amount; /* nanoseconds, or a count */
};

/* Starts zeroed but for its resolver, and keeps its buffers from one file to the next. */
struct sample_reader {
    uint32_t (*resolve)(uint32_t caller, struct code_place place, void *data);
    void *data;
    struct block_reader blocks;
    VECTOR(uint32_t) frames;
    struct recorded_sample sample;
};

void sample_reader_start(struct sample_reader *reader, struct recording_file *file);
void sample_reader_release(struct sample_reader *reader);

/* Fills `reader->sample`, or returns false at the end. */
bool sample_reader_next(struct sample_reader *reader);
