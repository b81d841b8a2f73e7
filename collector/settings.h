/* The TRACE_* environment variables. */
#pragma once

/* TRACE_DIR, or `run`. */
const char *settings_folder(void);

/* Warns of each TRACE_* variable that is not a setting. */
void settings_check_names(void);
