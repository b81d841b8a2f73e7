/* Finds a source file that a run names, also in a tree that has moved. */
#pragma once

#include "formats/error.h"
#include "formats/timeline.h"

enum {
    MAX_SOURCE_BYTES = 8 << 20,
};

struct source_file {
    const char *recorded_path; /* these two are the timeline's, or the asker's */
    const char *module;
    char *path;
    char *text;
    size_t size_bytes;
};

/* `name` is a path, or a file's bare name as in a table's site, which `line` helps to tell from its
 * namesakes. It looks at the recorded path, under `roots` (which may be NULL), and under the
 * current folder and those that hold the recording. `file` starts zeroed, and needs releasing
 * either way. */
MUST_USE bool source_find(struct source_file *file, const struct timeline *timeline,
                          const char *name, uint32_t line, char **roots, GError **error);
void source_file_release(struct source_file *file);

/* The path at which source_find() would find it, or NULL. The caller frees it. */
char *source_locate(const struct timeline *timeline, const char *recorded_path, char **roots);

/* Only a plain file within the limit. The caller frees the result. */
char *source_read(const char *path, size_t *size_bytes, GError **error);
char *source_read_up_to(const char *path, int most_bytes, size_t *size_bytes, GError **error);
