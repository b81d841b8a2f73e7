/* The small files that people write: lines of `key = value`, with blank lines and lines of `#`
 * comments between them. A key may be in any letter case, and have `-` for `_`. */
#pragma once

#include "formats/error.h"

enum {
    MAX_KEY_FILE_BYTES = 1 << 20,
};

struct key_entry {
    size_t key;  /* its index among the known ones */
    char *value; /* without blanks around it; may be empty */
    char *place; /* `file:line`, for messages */
};

/* Each gives an array of `struct key_entry` in the file's order, which frees their texts, or NULL.
 * `keys` ends with NULL, and any other key is an error. A key may come several times. */
MUST_USE GArray *key_file_read(const char *path, const char *const *keys, GError **error);
MUST_USE GArray *key_file_parse(const char *name, const char *text, const char *const *keys,
                                GError **error);
