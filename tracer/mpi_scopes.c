#include "tracer/mpi_scopes.h"

#include "collector/handle_map.h"
#include "collector/recorder.h"

#include <stdlib.h>

/* In both families, no window has the handle of a file. */
static struct handle_map scopes = HANDLE_MAP_INITIALIZER;

struct communicator *scope_communicator(enum scope_kind kind, uintptr_t handle)
{
    if (kind == SCOPE_COMM)
        return communicator_of((MPI_Comm)handle);
    struct communicator *found = (struct communicator *)handle_map_get(&scopes, handle);
    return found ? found : communicator_of(MPI_COMM_NULL);
}

static void replace(uintptr_t handle, struct communicator *communicator)
{
    shapes_forget();
    free((void *)handle_map_set(&scopes, handle, (uintptr_t)communicator));
}

void scope_opened(MPI_Comm parent, uintptr_t handle)
{
    if (rank_file_is_open())
        replace(handle, communicator_clone(communicator_of(parent)));
}

void scope_closed(uintptr_t handle)
{
    replace(handle, NULL);
}
