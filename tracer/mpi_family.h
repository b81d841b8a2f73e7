/* What the wrappers need to know of Open MPI beyond the standard. */
#pragma once

#include "formats/compiler.h"
#include "formats/vocabulary.h"

#include <mpi.h>
#include <stdbool.h>
#include <stdint.h>

_Static_assert(MPI_ANY_SOURCE == PEER_ANY && MPI_PROC_NULL == PEER_NONE &&
                   MPI_ROOT == PEER_THIS_ROOT && MPI_ANY_TAG == TAG_ANY,
               "peers and tags are recorded as they are passed");

#define NO_HANDLE NULL

/* MPI_Get_count() and MPI_Test_cancelled() would each cost a call. */
HOT_INLINE uint64_t status_bytes(const MPI_Status *status)
{
    return status->_ucount;
}

HOT_INLINE bool status_is_cancelled(const MPI_Status *status)
{
    return status->_cancelled;
}
