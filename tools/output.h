/* Where a command's data goes: standard output, or the file that -o names. */
#pragma once

#include "analysis/table/writers.h"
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

/* clang-format off */
#define OUTPUT_OPTIONS(formats, format_name, path)                                                 \
    {"format", 'f', 0, G_OPTION_ARG_FILENAME, &(format_name),                                      \
     formats "; by default what the output's name ends in, or text", "FORMAT"},                    \
    {"output", 'o', 0, G_OPTION_ARG_FILENAME, &(path), "Write to this file", "FILE"}
/* clang-format on */

/* Either name may be NULL. */
const struct table_writer *output_choose_writer(const char *format_name, const char *path,
                                                GError **error);

/* For --list. */
void output_list_table(const char *name, const char *help, const struct column *columns,
                       size_t count);

bool paths_are_same_file(const char *one, const char *other);
