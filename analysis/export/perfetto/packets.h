/* A file of Perfetto's packets, in one sequence, with its tracks and its interned names. */
#pragma once

#include "analysis/export/perfetto/protobuf.h"
#include "formats/int_map.h"

/* Numbers from Perfetto's schema, each named after its message. */
enum {
    TRACK_NAME = 2,
    TRACK_PROCESS = 3,
    TRACK_THREAD = 4,
    TRACK_PARENT = 5,
    TRACK_COUNTER = 8,
    PROCESS_PID = 1,
    PROCESS_NAME = 6,
    PROCESS_LABEL = 8,
    THREAD_PID = 1,
    THREAD_TID = 2,
    THREAD_NAME = 5,
    EVENT_CATEGORY = 3,
    EVENT_NAME = 10,
    EVENT_COUNTER_VALUE = 30,
    EVENT_SOURCE = 34,
    EVENT_DOUBLE_VALUE = 44,
    EVENT_FLOW = 47,
    EVENT_ENDING_FLOW = 48,
};

enum event_type {
    TYPE_SLICE_BEGIN = 1,
    TYPE_SLICE_END = 2,
    TYPE_INSTANT = 3,
    TYPE_COUNTER = 4,
};

enum interned {
    INTERNED_CATEGORY = 1,
    INTERNED_NAME = 2,
    INTERNED_ARGUMENT = 3,
};

/* Starts zeroed but for `fd`. The fields of the open track or event go into `out`. */
struct packets {
    int fd;
    int failure; /* the errno of a write */
    uint64_t offset;
    uint64_t track_count;
    uint64_t source_count;
    ByteVector out;
    size_t packet_start;
    size_t body_start;
};

/* Each of these writes a packet of its own, so none may be open. Ids count from 1. */
void packets_start(struct packets *packets);
void packets_intern(struct packets *packets, enum interned table, uint64_t id, const char *name);
uint64_t packets_intern_source(struct packets *packets, const char *file, const char *function,
                               uint32_t line);

/* Returns its id. */
uint64_t packets_open_track(struct packets *packets);
void packets_open_event(struct packets *packets, int64_t time_ns, uint64_t track,
                        enum event_type type);
void packets_add_argument(struct packets *packets, uint64_t name, int64_t value);
void packets_add_text(struct packets *packets, uint64_t name, const char *value);
void packets_close(struct packets *packets);
void packets_flush(struct packets *packets);
