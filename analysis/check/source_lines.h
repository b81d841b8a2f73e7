/* Single lines of the program's source files, each of which is read once. */
#pragma once

#include "formats/timeline.h"

/* Set the first member, and if need be the second. */
struct source_lines {
    const struct timeline *timeline;
    char **roots;
    GHashTable *files;
};

/* Without its end. NULL if there is no such line, or the file has changed since the build. */
const char *source_line(struct source_lines *lines, const char *file, uint32_t line);
void source_lines_release(struct source_lines *lines);
