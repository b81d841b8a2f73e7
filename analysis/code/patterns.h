/* Regular expressions that are written in the source, and so are compiled once. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* `pattern` must last for good. `size_bytes` may be -1. */
bool pattern_matches(const char *pattern, const char *text, gssize size_bytes);
bool pattern_starts(const char *pattern, const char *text);
