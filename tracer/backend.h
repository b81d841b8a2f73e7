/* Between libtrace.so, which links to no MPI, and the wrappers built for one MPI family. */
#pragma once

#include "collector/signals.h"
#include "formats/recording_layout.h"
#include "tracer/call_list.h"
#include "tracer/openmp_events.h"

#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>

#define BACKEND_SYMBOL "ranktape_backend"

#define CALL_ID(id, name, ...) CALL_##name = (id),
enum call_id {
    FOR_EACH_CALL(CALL_ID) CALL_COUNT
};

typedef void (*any_function)(void);
typedef void *(*symbol_finder)(void *library, const char *name);

/* MPI_Init or MPI_Init_thread, as the program called it. */
struct startup_call {
    enum call_id id;
    const void *site;
    int *argc;
    char ***argv;
    int required;
    int *provided;
    any_function real;
};

static inline int startup_call_through(const struct startup_call *call)
{
    if (call->id == CALL_MPI_Init)
        return ((int (*)(int *, char ***))call->real)(call->argc, call->argv);
    return ((int (*)(int *, char ***, int, int *))call->real)(call->argc, call->argv,
                                                              call->required, call->provided);
}

struct backend {
    const any_function *wrappers; /* NULL for a call that this MPI lacks */
    any_function *real_functions; /* for libtrace.so to fill with the PMPI functions */

    /* Only with MPI, and before all else. False if that library will not do. */
    bool (*bind)(void *library, symbol_finder find);

    /* Starts MPI, and returns its result. */
    int (*start)(const struct startup_call *call, bool *is_recording);

    /* Only without MPI, whose own last call finishes its recording. */
    void (*finish)(void);

    /* These two only with MPI: the process exits; MPI is about to call an error handler. */
    void (*before_exit)(void);
    void (*before_error)(const void *handler, int code, const char *function);

    /* This thread's next wrapper is to record `site`, and call another tool's function. */
    void (*hand_over)(const void *site, any_function tool);

    void (*before_unload)(void);
    void (*after_unload)(void);

    void (*adopt_thread)(pthread_t handle, pid_t id);
    void (*thread_begins)(void);
    void (*thread_ends)(void);
    bool (*is_in_call)(void);

    struct sampler_signals *signals;
    void (*yield_signal)(int signal);

    void (*mark)(enum token token, const char *name, size_t length, double value);
    void (*pause)(bool is_on);
    const struct openmp_events *openmp;
};

/* In libtrace.so: NULL until the recording has started. */
extern const struct backend *_Atomic recording __attribute__((visibility("hidden")));

/* Every argument of an MPI call is an integer or a pointer, and none has more than thirteen. */
#define WORDS(T) T a, T b, T c, T d, T e, T f, T g, T h, T i, T j, T k, T l, T m
