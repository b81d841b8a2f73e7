/* Samples on their way from a thread's signal handlers to the watcher. */
#pragma once

#include "collector/stack_walk.h"

enum {
    MAX_SAMPLE_DEPTH = 256,
    NOT_IN_TRACER = MAX_CALL_ID + 1,
    IN_TRACER,
};

struct sample {
    uint64_t time;
    uint64_t weight_ns;
    int64_t counts[MAX_COUNTERS]; /* since the thread's last sample */
    uint32_t call; /* the MPI call that the innermost frame made, or one of the two above */
    uint32_t depth;
    uintptr_t addresses[MAX_SAMPLE_DEPTH]; /* from the innermost */
};

struct sample_ring {
    struct sample *samples;
    uint32_t capacity;
    _Atomic uint64_t added_count;
    _Atomic uint64_t taken_count;
    _Atomic uint64_t lost_ns; /* the weight of those that found no room */
};
