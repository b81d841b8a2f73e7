#pragma once

#include "formats/error.h"
#include "tools/mpi_bridge.h"

/* Loads this machine's MPI of a family, "openmpi" or "mpich", for good. `path`, unless NULL, gets
 * the library's. Returns NULL on failure. */
MUST_USE const struct mpi_bridge *mpi_load(const char *family, const char **path, GError **error);
