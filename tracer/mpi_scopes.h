/* A call's scope is its communicator, window or file. Each window and file is recorded as a
 * communicator of its own, with the members of the one that it was made on. */
#pragma once

#include "tracer/mpi_communicators.h"

enum scope_kind {
    SCOPE_COMM,
    SCOPE_WINDOW,
    SCOPE_FILE,
};

/* Never NULL: see communicator_of(). */
struct communicator *scope_communicator(enum scope_kind kind, uintptr_t handle);

void scope_opened(MPI_Comm parent, uintptr_t handle);
void scope_closed(uintptr_t handle);
