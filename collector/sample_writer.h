/* Writes samples into the recording. All but the first of these need the threads' lock. */
#pragma once

#include "collector/threads.h"

/* `call_name` says how a call is spelt. */
MUST_USE bool samples_open(uint64_t start_time, const char *(*call_name)(uint32_t call));
void samples_close(void);

/* `type` is SAMPLE_ON_CPU or SAMPLE_OFF_CPU. */
void samples_add(struct thread *thread, enum sample_token type, const struct sample *sample);

/* Empties the thread's ring. */
void samples_drain(struct thread *thread);
