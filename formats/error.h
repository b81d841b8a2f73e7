/* Errors are GErrors whose message names the file, the place and the cause. */
#pragma once

#include "formats/compiler.h"

#include <glib.h>
#include <stdbool.h>

/* Both return false. The second gives `path: ` and the text of `errno`. */
PRINTF_LIKE(2, 3) bool fail(GError **error, const char *format, ...);
bool fail_with_errno(GError **error, const char *path);

/* Whether one of the second's is from a lack of descriptors or memory, and no fault of the file. */
bool error_is_shortage(const GError *error);

/* A copy that is valid UTF-8 and cannot steer a terminal. `size_bytes` may be -1. */
char *printable_text(const char *text, gssize size_bytes);
