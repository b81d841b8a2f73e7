/* The line of Python that called mpi4py, through the interpreter's stable C API. */
#pragma once

#include "tracer/call_sites.h"

/* Leaves `site` as it is if no Python code is running on this thread. */
void python_site_find(struct callers *callers);
