/* Values that recordings and timelines share. Recordings store them: never renumber. */
#pragma once

#include <stdbool.h>

enum call_class {
    CLASS_OTHER,
    CLASS_STARTUP,
    CLASS_SHUTDOWN,
    CLASS_SEND,
    CLASS_RECEIVE,
    CLASS_WAIT,
    CLASS_POLL,
    CLASS_COLLECTIVE,
    CLASS_COMMUNICATOR,
    CLASS_ONE_SIDED,
    CLASS_FILE,
    /* These are shown like calls, but are not MPI's. */
    CLASS_OPENMP,
    CLASS_PAUSE,
    CLASS_STATE, /* of a foreign trace */
};

#define OPENMP_IDLE_NAME "OpenMP idle"

static inline bool class_is_mpi(unsigned call_class)
{
    return call_class < CLASS_OPENMP;
}

/* Peers and roots that are not a rank. */
enum {
    PEER_ANY = -1,
    PEER_NONE = -2,
    PEER_UNKNOWN = -3,
    PEER_THIS_ROOT = -4, /* the root's own word for itself on an intercommunicator */
};

enum {
    TAG_ANY = -1,
};

enum operation {
    OPERATION_NONE,
    OPERATION_USER,
    OPERATION_MAX,
    OPERATION_MIN,
    OPERATION_SUM,
    OPERATION_PROD,
    OPERATION_LAND,
    OPERATION_BAND,
    OPERATION_LOR,
    OPERATION_BOR,
    OPERATION_LXOR,
    OPERATION_BXOR,
    OPERATION_MAXLOC,
    OPERATION_MINLOC,
    OPERATION_REPLACE,
    OPERATION_NO_OP,
    OPERATION_COUNT,
};

/* MPI's error classes, each with what it says of a call. Every MPI has its own numbers for them. */
#define FOR_EACH_ERROR_CLASS(X)                                                                    \
    X(OTHER, "a fault that has no class of its own")                                               \
    X(BUFFER, "an invalid buffer")                                                                 \
    X(COUNT, "an invalid count")                                                                   \
    X(TYPE, "an invalid or uncommitted datatype")                                                  \
    X(TAG, "an invalid tag")                                                                       \
    X(COMM, "an invalid communicator")                                                             \
    X(RANK, "an invalid rank")                                                                     \
    X(REQUEST, "an invalid request")                                                               \
    X(ROOT, "an invalid root")                                                                     \
    X(GROUP, "an invalid group")                                                                   \
    X(OP, "an invalid operation")                                                                  \
    X(TOPOLOGY, "an invalid topology")                                                             \
    X(DIMS, "invalid dimensions")                                                                  \
    X(ARG, "an invalid argument")                                                                  \
    X(TRUNCATE, "a message that is longer than its buffer")                                        \
    X(IN_STATUS, "a request that failed")                                                          \
    X(INFO, "invalid hints")                                                                       \
    X(NO_MEM, "a lack of memory")                                                                  \
    X(WIN, "an invalid window")                                                                    \
    X(SIZE, "an invalid size")                                                                     \
    X(DISP, "an invalid displacement")                                                             \
    X(ASSERT, "an invalid assertion")                                                              \
    X(RMA_SYNC, "wrong synchronisation of a window")                                               \
    X(RMA_RANGE, "an access outside the window")                                                   \
    X(FILE, "an invalid file")                                                                     \
    X(NO_SUCH_FILE, "a file that does not exist")                                                  \
    X(ACCESS, "a lack of permission")                                                              \
    X(NO_SPACE, "a full disk")                                                                     \
    X(IO, "a failure of input or output")

#define ERROR_CLASS_ID(name, words) ERROR_CLASS_##name,
enum error_class {
    NO_ERROR_CLASS,
    FOR_EACH_ERROR_CLASS(ERROR_CLASS_ID) ERROR_CLASS_END
};

/* What a call did to a request. */
enum outcome {
    OUTCOME_COMPLETED,
    OUTCOME_CANCELLED,
    OUTCOME_FREED,
    OUTCOME_AWAITED, /* the call was still waiting for it when the recording ended */
    OUTCOME_STARTED,
};
