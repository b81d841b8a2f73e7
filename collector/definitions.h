/* The stream that says what a rank's ids stand for. Any thread may add to it. */
#pragma once

#include "formats/recording_encode.h"

#include <stdbool.h>

MUST_USE bool definitions_open(void);
void definitions_close(void);

/* Notes that the rank is alive. The stream has no times of its own, so its last time holds this. */
void definitions_beat(uint64_t time);

/* Defines the call unless that has been done. */
void definitions_add_call(uint32_t id, enum call_class call_class, const char *name);
void definitions_add_module(uint32_t id, const uint8_t *build_id, size_t build_id_bytes,
                            const char *path);
void definitions_add_text(enum definition_type type, uint32_t id, const char *name,
                          const char *text);
void definitions_add_communicator(const struct communicator_definition *made);

enum {
    OF_RANK = -1,
};

/* A later value takes the place of an earlier one. `thread` is its stream, or OF_RANK. */
PRINTF_LIKE(3, 4) void definitions_add_fact(int thread, const char *name, const char *format, ...);
