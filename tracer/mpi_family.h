/* What the wrappers need to know of an MPI family beyond the standard. */
#pragma once

#include "formats/compiler.h"
#include "formats/vocabulary.h"

#include <mpi.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

_Static_assert(MPI_ANY_TAG == TAG_ANY, "tags are recorded as they are passed");

#define NO_HANDLE 0

HOT_INLINE int recorded_peer(int peer)
{
    if (MPI_ANY_SOURCE == PEER_ANY && MPI_PROC_NULL == PEER_NONE && MPI_ROOT == PEER_THIS_ROOT)
        return peer;
    if (LIKELY(peer >= 0))
        return peer;
    if (peer == MPI_PROC_NULL)
        return PEER_NONE;
    return peer == MPI_ANY_SOURCE ? PEER_ANY : peer == MPI_ROOT ? PEER_THIS_ROOT : PEER_UNKNOWN;
}

/* Both are called once, after MPI has started. Equal ids mean one launch, and one world. */
void family_start(void);
void family_name_job(uint64_t *job_id, uint64_t *world_id);

/* Each family gives:
 *
 *   HANDLE_BITS           a request's or message's handle as it lies in memory
 *   status_bytes, status_is_cancelled   MPI_Get_count() and its like would each cost a call
 *   class_of_error        MPI_Error_class() would end the job over a code that it does not know
 *   request_is_ready      for the shared handles of requests that are complete from the start
 *   comm_may_be_asked, type_may_be_asked   false where asking would raise an error of our own */
#ifdef OPEN_MPI
#include "tracer/family_openmpi.h"
#else
#include "tracer/family_mpich.h"
#endif
