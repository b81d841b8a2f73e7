/* Starts and finishes the recording of this process. */
#pragma once

#include "collector/sampler.h"

/* For the thread that started MPI. False, after a warning, if nothing can be recorded. */
MUST_USE bool session_start(const struct recording_header *header, struct sampler_signals *signals,
                            const char *(*call_name)(uint32_t call));

/* No other thread may be in an MPI call. */
void session_finish(void);
