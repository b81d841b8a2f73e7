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

/* What a call did to a request. */
enum outcome {
    OUTCOME_COMPLETED,
    OUTCOME_CANCELLED,
    OUTCOME_FREED,
    OUTCOME_AWAITED, /* the call was still waiting for it when the recording ended */
    OUTCOME_STARTED,
};
