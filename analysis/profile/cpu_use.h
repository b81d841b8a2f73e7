/* Whether a sample's CPU time did the program's work, in the terms of VTune. */
#pragma once

#include "analysis/profile/contexts.h"

enum cpu_use {
    CPU_EFFECTIVE,
    CPU_MPI_SPIN,
    CPU_THREAD_SPIN,
    CPU_OVERHEAD,
    CPU_IN_RUNTIME, /* OpenMP's, in a function whose name does not tell which of the last two */
    CPU_USES,
};

/* Starts zeroed but for the timeline of `contexts`. */
struct cpu_uses {
    struct contexts contexts;
    struct int_map use_by_frame;
    struct int_map use_by_function;
};

enum cpu_use cpu_use_of_frame(struct cpu_uses *uses, uint32_t frame);
void cpu_uses_release(struct cpu_uses *uses);
