/* Users' tables and semantic functions in Lua. */
#pragma once

#include "formats/error.h"

/* Runs the file, which adds them through the C API. An error names the file and the line. */
MUST_USE bool script_load(const char *path, GError **error);

/* The same for a text, which `path` only names. */
MUST_USE bool script_run(const char *path, GBytes *text, GError **error);
