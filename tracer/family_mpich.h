/* Handles are integers, whose top two bits say where the object is kept (0 for a null handle) and
 * whose next four give its kind. See mpi_family.h. */
#pragma once

#define HANDLE_BITS(handle) ((uint32_t)(handle))
#define HANDLE_STORAGE(handle) (HANDLE_BITS(handle) >> 30)
#define IS_HANDLE_LIKE(handle, null) (HANDLE_STORAGE(handle) && ((handle)&0x3c000000) == (null))

enum {
    STORAGE_BUILT_IN = 1,
    ERROR_CLASS_MASK = 0x7f,
    ERROR_IS_USERS = 0x40000000,
};

HOT_INLINE uint64_t status_bytes(const MPI_Status *status)
{
    return (uint32_t)status->count_lo | (uint64_t)((uint32_t)status->count_hi_and_cancelled >> 1)
                                            << 32;
}

HOT_INLINE bool status_is_cancelled(const MPI_Status *status)
{
    return status->count_hi_and_cancelled & 1;
}

HOT_INLINE bool request_is_ready(MPI_Request request)
{
    return HANDLE_STORAGE(request) == STORAGE_BUILT_IN;
}

static inline int class_of_error(int code)
{
    return code & ERROR_IS_USERS ? MPI_ERR_OTHER : code & ERROR_CLASS_MASK;
}

static inline bool comm_may_be_asked(MPI_Comm comm)
{
    return IS_HANDLE_LIKE(comm, MPI_COMM_NULL);
}

static inline bool type_may_be_asked(MPI_Datatype type)
{
    return IS_HANDLE_LIKE(type, MPI_DATATYPE_NULL);
}
