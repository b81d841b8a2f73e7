/* Pauses the recording of the whole process. Each thread follows at its next event. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

/* A pause's begin or end. */
struct pause_change {
    uint64_t number; /* from 1, and odd for a begin */
    uint64_t time;
    uint64_t paused_time; /* all before it */
};

extern _Atomic uint64_t pause_change_count __attribute__((visibility("hidden")));

void pause_set(bool is_on);
bool pause_is_on(void);

/* Where a new thread starts to follow. */
struct pause_change pause_last_end(void);

/* The time is UINT64_MAX if there is none. Pauses that are too long past come as one, which is as
 * long as they were together. */
struct pause_change pause_change_after(const struct pause_change *seen);
