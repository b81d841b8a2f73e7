/* A file that appears under its name only once it is whole. */
#pragma once

#include "formats/error.h"

struct draft_file {
    int fd; /* open for reading and writing until the draft is released */
    char *path;
    char *draft_path; /* NULL once committed */
};

/* A template for mkstemp() or mkdtemp(), to be freed. First offers each draft that `path` has. */
char *draft_name_for(const char *path, void (*remove_if_abandoned)(const char *draft_path));

/* Of such a file or folder. If so, `fd` now holds its lock. */
bool draft_is_abandoned(int fd, bool has_content);

/* Also removes the drafts of `path` that killed commands left. Release `draft` either way. */
MUST_USE bool draft_file_create(struct draft_file *draft, const char *path, GError **error);
MUST_USE bool draft_file_commit(struct draft_file *draft, GError **error);

/* All of that, for a small file. */
MUST_USE bool draft_file_write_whole(const char *path, const void *bytes, size_t size_bytes,
                                     GError **error);

/* A file without a name, for scratch data that must not outlive us. Release it either way. */
MUST_USE bool draft_file_create_scratch(struct draft_file *draft, const char *beside,
                                        GError **error);

/* Keeps the descriptor and takes away the name. */
void draft_file_unlink(struct draft_file *draft);

/* Removes the file unless it was committed. Accepts a zeroed draft. */
void draft_file_release(struct draft_file *draft);

/* Both remove all drafts. The second then exits, and may be a signal's handler. */
void draft_files_remove(void);
G_NORETURN void draft_files_abandon(int signal_number);
