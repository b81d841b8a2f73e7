/* Reads the counters on both sides of an MPI call, for TRACE_CALL_COUNTERS. */
#pragma once

#include "tracer/backend.h"

/* Returns a function to call in place of `real`, once, on this thread. */
any_function call_counters_around(any_function real);
