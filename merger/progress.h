/* Tells an observer what a merge is doing. Any thread may advance it. */
#pragma once

#include "merger/open.h"

struct progress {
    const struct merge_observer *observer;
    GMutex lock;
    const char *stage;
    uint64_t total;
    _Atomic uint64_t done;
};

void progress_begin(struct progress *progress, const char *stage, uint64_t total);
void progress_advance(struct progress *progress, uint64_t by);

void observer_end_progress(const struct merge_observer *observer);

PRINTF_LIKE(2, 3)
void observer_note(const struct merge_observer *observer, const char *format, ...);
