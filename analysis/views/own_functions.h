/* Semantic functions from outside the engine, such as a user's script. A .cfg names them as it
 * does the built-in ones, and gives their parameters in window_semantic_module. */
#pragma once

#include "analysis/paraver/reader.h"

/* A list of numbers. A function may have several. */
struct view_parameter {
    const double *values;
    size_t count;
};

/* What every call is given. */
struct own_call {
    void *worker; /* from worker_new(), or the function's `data` if it has none */
    void *row;    /* from row_new(), or NULL */
    const struct view_parameter *parameters;
    size_t parameter_count;
    double unit_ns;  /* the window's unit of time */
    uint32_t object; /* from 0, among those of its level: for a thread function, the row */
};

/* Set either `of_record` or `of_burst`. The rest, apart from the name, may be NULL. A worker's
 * state is used by one thread at a time, and may have several rows open. Whatever returns false or
 * NULL sets the error, which ends the analysis. */
struct own_function {
    const char *name;
    void *data;
    void *(*worker_new)(void *data, GError **error);
    void (*worker_free)(void *worker);
    void *(*row_new)(const struct own_call *call, GError **error);
    void (*row_free)(void *worker, void *row);

    /* A thread function. It is given, from the row's start, each record of `streams` that passes
     * the window's filter, and `*value` holds until the next. Events come one to a record. `*value`
     * comes in as the value so far, at first 0. A message comes at its physical send or receive. */
    unsigned streams; /* STREAM_BIT()s */
    bool (*of_record)(const struct own_call *call, const struct foreign_record *record,
                      double *value, GError **error);

    /* A compose function. It is given every burst from the row's start, and changes `*value`. */
    bool (*of_burst)(const struct own_call *call, int64_t begin_ns, int64_t end_ns, double *value,
                     GError **error);
};

/* The functions that a view may name: a GPtrArray of struct own_function, which is passed to
 * view_read() and must outlive the view. A built-in function of the same name comes first. */
typedef GPtrArray OwnFunctions;
