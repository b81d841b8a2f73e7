/* The stream that says what a rank's ids stand for. Any thread may add to it. */
#pragma once

#include "formats/recording_encode.h"

#include <stdbool.h>

/* The stream has no times of its own, so its last time holds the heartbeat. */
MUST_USE bool definitions_open(void);
void definitions_close(void);

/* Defines the call unless that has been done. */
void definitions_add_call(uint32_t id, enum call_class call_class, const char *name);
void definitions_add_module(uint32_t id, const uint8_t *build_id, size_t build_id_bytes,
                            const char *path);
void definitions_add_script(uint32_t id, const char *function, const char *path);
void definitions_add_communicator(const struct communicator_definition *made);
