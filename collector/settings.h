/* The TRACE_* environment variables. */
#pragma once

#include <stdint.h>

/* TRACE_DIR, or `run`. */
const char *settings_folder(void);

/* TRACE_MAX_SIZE, or UINT64_MAX. */
uint64_t settings_max_file_bytes(void);

/* Warns of each TRACE_* variable that is not a setting, or has a value that it cannot have. */
void settings_check(void);

/* Mixes another variable's value into `hash`, so that a key is never kept itself. */
uint64_t hash_variable(const char *name, uint64_t hash);
