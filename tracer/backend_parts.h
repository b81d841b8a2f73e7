/* What the backends for the MPI families and the one for no MPI have in common. */
#pragma once

#include "collector/marks.h"
#include "collector/sampler.h"
#include "tracer/backend.h"
#include "tracer/openmp.h"

extern struct sampler_signals backend_signals __attribute__((visibility("hidden")));

/* Starts the clock, calls `prepare` and, if that gives true, `record`. Returns whether both did. */
bool backend_start(bool (*prepare)(void *data),
                   bool (*record)(struct recording_header *header, void *data), void *data);

void backend_before_unload(void);
void backend_after_unload(void);
void backend_thread_begins(void);
bool backend_is_in_call(void);

#define BACKEND_PARTS                                                                              \
    .before_unload = backend_before_unload, .after_unload = backend_after_unload,                  \
    .adopt_thread = threads_adopt, .thread_begins = backend_thread_begins,                         \
    .thread_ends = thread_leave, .is_in_call = backend_is_in_call, .signals = &backend_signals,    \
    .yield_signal = sampler_yield_signal, .mark = marks_add, .pause = marks_pause,                 \
    .openmp = &openmp_events
