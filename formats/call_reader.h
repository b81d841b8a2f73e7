/* Decodes one stream of a recording into whole calls. Times stay in the recording's unit. */
#pragma once

#include "formats/block_reader.h"
#include "formats/recording_decode.h"

/* What the reader's user makes of a shape, once for all its calls. */
struct shape_meaning {
    uint32_t site;
    uint16_t kind;
    uint8_t call_class;
    uint8_t layout;
    uint32_t operation;
    const void *communicator;
};

enum got {
    GOT_AS_POSTED,
    GOT_BYTES, /* only the size differs */
    GOT_ALL,
};

struct recorded_result {
    enum got got;
    struct recorded_transfer transfer;
};

struct recorded_completion {
    uint64_t request; /* from request_name() */
    enum outcome outcome;
    struct recorded_result result;
};

enum ending {
    ENDING_RETURNED,
    ENDING_OPENED_REQUEST,
    ENDING_FAILED,
    ENDING_IN_PROGRESS, /* the recording ends inside this call */
    ENDING_LOST,        /* its end was in a damaged block */
};

struct recorded_polls {
    struct shape_meaning shape;
    uint32_t count;
    uint32_t inside_time;
    uint32_t span_time;
};

struct recorded_call {
    struct shape_meaning shape;
    uint64_t begin_time;
    uint64_t end_time;
    enum ending ending;
    bool follows_loss;
    bool starts_thread;
    bool is_paused;  /* so its times say nothing, unless it outlasts the pause */
    enum token note; /* 0 if it has none */
    uint64_t note_value;
    uint64_t request;
    struct recorded_arguments arguments;
    struct recorded_result result;
    uint64_t ordinal;
    struct recorded_counts counts;
    VECTOR(struct recorded_completion) completions;
};

struct decoded_shape {
    struct shape_meaning meaning;
    uint64_t last_ordinal;
};

struct call_reader;

/* Both are called from inside call_reader_next(). */
struct call_listener {
    struct shape_meaning (*resolve)(const struct shape_definition *shape, void *data);
    void (*take_mark)(struct call_reader *reader, const struct recorded_mark *mark, void *data);
    void *data;
};

struct call_reader {
    struct block_reader blocks;
    uint32_t stream;
    struct call_listener listener;
    struct shape_definition next_shape;
    VECTOR(struct decoded_shape) shapes;
    uint64_t time;
    uint64_t next_request;
    uint64_t last_team;
    bool has_loss_pending;
    bool is_paused;
    struct recorded_call call;
    VECTOR(struct recorded_polls) polls; /* folded before that call, or before the end */
};

/* `reader` starts zeroed, and keeps its buffers from one stream to the next. */
void call_reader_start(struct call_reader *reader, struct recording_file *file, uint32_t stream,
                       struct call_listener listener);
void call_reader_release(struct call_reader *reader);

/* Fills `reader->call`, or returns false at the stream's end. */
bool call_reader_next(struct call_reader *reader);
