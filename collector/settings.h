/* The TRACE_* environment variables. */
#pragma once

#include <stdint.h>

/* TRACE_DIR, or `run`. */
const char *settings_folder(void);

/* Warns of each TRACE_* variable that is not a setting. */
void settings_check_names(void);

/* Mixes another variable's value into `hash`, so that a key is never kept itself. */
uint64_t hash_variable(const char *name, uint64_t hash);
