/* The functions of GCC's OpenMP runtime that libtrace.so stands in for, and whose they really are.
 * A process may hold several runtimes, and each library's calls must go on reaching its own. */
#pragma once

#include <stdbool.h>

#define GOMP_REGIONS(X)                                                                            \
    X(GOMP_parallel)                                                                               \
    X(GOMP_parallel_sections)                                                                      \
    X(GOMP_parallel_reductions)                                                                    \
    X(GOMP_parallel_loop_static)                                                                   \
    X(GOMP_parallel_loop_dynamic) X(GOMP_parallel_loop_guided) X(GOMP_parallel_loop_runtime)       \
        X(GOMP_parallel_loop_nonmonotonic_dynamic) X(GOMP_parallel_loop_nonmonotonic_guided)       \
            X(GOMP_parallel_loop_nonmonotonic_runtime)                                             \
                X(GOMP_parallel_loop_maybe_nonmonotonic_runtime)
#define GOMP_TASKS(X) X(GOMP_task) X(GOMP_taskloop) X(GOMP_taskloop_ull)
#define GOMP_BARRIERS(X)                                                                           \
    X(GOMP_barrier)                                                                                \
    X(GOMP_barrier_cancel)                                                                         \
    X(GOMP_loop_end)                                                                               \
    X(GOMP_loop_end_cancel)                                                                        \
    X(GOMP_sections_end) X(GOMP_sections_end_cancel) X(GOMP_single_copy_start)
#define GOMP_TASK_WAITS(X) X(GOMP_taskwait) X(GOMP_taskwait_depend) X(GOMP_taskgroup_end)
#define GOMP_CRITICALS(X) X(GOMP_critical_start) X(GOMP_critical_name_start)
#define GOMP_LOCKS(X) X(omp_set_lock) X(omp_set_lock_) X(omp_set_nest_lock) X(omp_set_nest_lock_)
#define GOMP_FUNCTIONS(X)                                                                          \
    GOMP_REGIONS(X)                                                                                \
    GOMP_TASKS(X)                                                                                  \
    GOMP_BARRIERS(X) GOMP_TASK_WAITS(X) GOMP_CRITICALS(X) GOMP_LOCKS(X) X(GOMP_ordered_start)

#define GOMP_ID(name) ID_##name,
enum gomp_id {
    GOMP_FUNCTIONS(GOMP_ID) GOMP_COUNT
};

struct gomp_function {
    void *real;
    bool is_heard; /* its runtime tells of it through OMPT */
};

/* The function that the code at `site` means. Ends the process, as the loader would, if there is
 * none. */
struct gomp_function gomp_function_for(enum gomp_id id, const void *site);
