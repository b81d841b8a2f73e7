/* Pauses the recording of the whole process. Each thread follows at its next event. */
#pragma once

#include "collector/stream.h"

void pause_set(bool is_on);
bool pause_is_on(void);

/* For a new thread: forgets the pauses that came before it. */
void pause_skip(const struct stream *stream, uint64_t *seen_count);

/* Writes the changes since `*seen_count` that came before `time`. */
void pause_follow(struct stream *stream, uint64_t *seen_count, uint64_t time);
