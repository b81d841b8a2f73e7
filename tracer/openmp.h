/* Records OpenMP: each thread's part in a parallel region as a pair of marks, and its waits as
 * calls. */
#pragma once

#include "tracer/openmp_events.h"

extern const struct openmp_events openmp_events;

void openmp_start(void);
