/* A look at an archive's files before libotf2 reads them: past the end of one that is cut off, it
 * would decode whatever its buffer held. */
#pragma once

#include <stdint.h>

enum ending_state {
    FILE_IS_ABSENT, /* or unreadable: `errno` says which */
    FILE_IS_CUT_OFF,
    FILE_IS_EMPTY, /* whole, but without any record */
    FILE_IS_WHOLE,
};

enum ending_state file_ending_of(const char *path);

struct event_file {
    enum ending_state state;
    uint64_t event_count; /* in its whole chunks */
    uint64_t first_tick;  /* UINT64_MAX if it is not known */
};

struct event_file event_file_inspect(const char *path, uint64_t chunk_bytes);
