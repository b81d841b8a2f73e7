/* Between libtrace.so, which links to no MPI, and the wrappers built for one MPI family. */
#pragma once

#include "tracer/call_list.h"

#include <stdint.h>

#define BACKEND_SYMBOL "ranktape_backend"

#define CALL_ID(id, name, call_class, layout) CALL_##name = (id),
enum call_id {
    FOR_EACH_CALL(CALL_ID) CALL_COUNT
};

typedef void (*any_function)(void);

/* MPI_Init or MPI_Init_thread, as the program called it. */
struct startup_call {
    enum call_id id;
    const void *site;
    int *argc;
    char ***argv;
    int required;
    int *provided;
};

static inline int startup_call_through(const struct startup_call *call,
                                       const any_function real[CALL_COUNT])
{
    if (call->id == CALL_MPI_Init)
        return ((int (*)(int *, char ***))real[call->id])(call->argc, call->argv);
    return ((int (*)(int *, char ***, int, int *))real[call->id])(call->argc, call->argv,
                                                                  call->required, call->provided);
}

struct backend {
    /* The PMPI_Init that it was linked to, which must be the program's. */
    any_function linked_init;

    /* Starts MPI through `real`, and returns its result. If recording starts too, points `routes`
     * at the wrappers. */
    int (*start)(const struct startup_call *call, const any_function real[CALL_COUNT],
                 any_function routes[CALL_COUNT]);
    void (*forget_sites)(void);
};
