/* Handles are pointers. See mpi_family.h. */
#pragma once

#define HANDLE_BITS(handle) ((uintptr_t)(handle))

extern MPI_Request ready_request __attribute__((visibility("hidden")));

HOT_INLINE uint64_t status_bytes(const MPI_Status *status)
{
    return status->_ucount;
}

HOT_INLINE bool status_is_cancelled(const MPI_Status *status)
{
    return status->_cancelled;
}

HOT_INLINE bool request_is_ready(MPI_Request request)
{
    return request == ready_request;
}

static inline int class_of_error(int code)
{
    return code;
}

static inline bool comm_may_be_asked(MPI_Comm comm)
{
    return comm && comm != MPI_COMM_NULL;
}

static inline bool type_may_be_asked(MPI_Datatype type)
{
    return type && type != MPI_DATATYPE_NULL;
}
