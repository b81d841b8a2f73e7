/* Where a command's data goes: standard output, or the file that -o names. */
#pragma once

#include "formats/draft_file.h"

#include <stdio.h>

struct output {
    FILE *stream;
    const char *name;
    struct draft_file draft;
};

/* `path` may be NULL or `-`. A regular file changes only at output_finish(), and never if it is
 * part of a recording. `output` starts zeroed, and needs output_release() either way. */
MUST_USE bool output_open(struct output *output, const char *path, GError **error);
MUST_USE bool output_finish(struct output *output, GError **error);
void output_release(struct output *output);
