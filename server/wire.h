/* What passes between the viewer and trace-serve: a greeting, and then frames. */
#pragma once

#include "formats/compiler.h"

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* A login script may print before it. Then come the version and a line end. */
#define WIRE_GREETING "\001Ranktape serves "
#define WIRE_VERSION RANKTAPE_VERSION "-1"

/* A channel has one question at a time, and a newer one cancels it. Channel 0 opens the run. */
enum frame_type {
    FRAME_QUESTION,
    FRAME_DROP,     /* the channel is no longer needed */
    FRAME_PROGRESS, /* stage, permille */
    FRAME_PART,     /* an early answer, or a piece of an export */
    FRAME_ANSWER,
    FRAME_FAILURE, /* message, is_damaged */
    FRAME_SHIELD,  /* from a worker, around work that later questions will need too */
};

struct frame_head {
    uint32_t size_bytes;
    uint32_t channel;
    uint32_t serial;
    uint16_t type;
    uint16_t is_packed;
};

struct frame {
    struct frame_head head;
    GBytes *bytes;
};

/* `values` may be NULL or floating. */
struct frame frame_new(struct frame_head head, GVariant *values);
void frame_release(struct frame *frame);

/* Empty if it is not a dictionary. The caller drops the reference. */
GVariant *frame_values(const struct frame *frame);

/* All three wait, and return false once the other end has gone. */
MUST_USE bool frame_read(int fd, struct frame *frame);
bool frame_write(int fd, const struct frame *frame);
bool write_whole(int fd, const void *bytes, size_t size_bytes);

size_t packed_size_bytes(const void *bytes, size_t size_bytes);
