/* What the POP efficiencies are made of: time outside MPI and OpenMP's waits, from the first end of
 * MPI_Init to the last start of MPI_Finalize. A thread with no recorded time there is left out. */
#pragma once

#include "analysis/selection.h"

struct useful_time {
    int64_t measured_ns; /* without the paused time */
    int64_t paused_ns;   /* the least of any rank */
    double mean_ns;
    int64_t most_ns;
};

struct useful_time useful_time_of(const struct timeline *timeline,
                                  const struct selection *selection);
