/* Files of an analysis: beside the timeline or, if its folder is read-only, in the user's cache. */
#pragma once

#include "formats/append_file.h"
#include "formats/draft_file.h"
#include "formats/timeline.h"

/* The two places for the file with this ending, in order. The caller frees them. */
GStrv companion_paths(const struct timeline *timeline, const char *ending);
MUST_USE bool companion_create(struct draft_file *draft, const struct timeline *timeline,
                               const char *ending, GError **error);

/* Ties a companion's index to its timeline and to the version of its own format. */
uint64_t companion_stamp(const struct timeline *timeline, uint64_t version, const void *index,
                         size_t size_bytes);

/* False if it cannot be read, or is damaged. */
MUST_USE bool companion_read(int fd, struct extent extent, void *bytes);

/* It has no name, so it goes when it is released. */
struct scratch_file {
    struct draft_file draft;
    struct append_file *appender;
};

/* Release it either way. */
MUST_USE bool scratch_file_open(struct scratch_file *file, const struct timeline *timeline,
                                GError **error);
void scratch_file_release(struct scratch_file *file);
