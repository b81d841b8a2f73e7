/* The functions of GCC's OpenMP runtime that libtrace.so stands in for, and whose they really are.
 * A process may hold several runtimes, and each library's calls must go on reaching its own. */
#pragma once

#include <stdbool.h>

/* clang-format off */
#define GOMP_REGIONS(X)                                                                            \
    X(GOMP_parallel, "GOMP_4.0")                                                                   \
    X(GOMP_parallel_sections, "GOMP_4.0")                                                          \
    X(GOMP_parallel_reductions, "GOMP_5.0")                                                        \
    X(GOMP_parallel_loop_static, "GOMP_4.0")                                                       \
    X(GOMP_parallel_loop_dynamic, "GOMP_4.0")                                                      \
    X(GOMP_parallel_loop_guided, "GOMP_4.0")                                                       \
    X(GOMP_parallel_loop_runtime, "GOMP_4.0")                                                      \
    X(GOMP_parallel_loop_nonmonotonic_dynamic, "GOMP_4.5")                                         \
    X(GOMP_parallel_loop_nonmonotonic_guided, "GOMP_4.5")                                          \
    X(GOMP_parallel_loop_nonmonotonic_runtime, "GOMP_5.0")                                         \
    X(GOMP_parallel_loop_maybe_nonmonotonic_runtime, "GOMP_5.0")
/* clang-format on */
#define GOMP_TASKS(X)                                                                              \
    X(GOMP_task, "GOMP_2.0") X(GOMP_taskloop, "GOMP_4.5") X(GOMP_taskloop_ull, "GOMP_4.5")
#define GOMP_BARRIERS(X)                                                                           \
    X(GOMP_barrier, "GOMP_1.0")                                                                    \
    X(GOMP_barrier_cancel, "GOMP_4.0")                                                             \
    X(GOMP_loop_end, "GOMP_1.0")                                                                   \
    X(GOMP_loop_end_cancel, "GOMP_4.0")                                                            \
    X(GOMP_sections_end, "GOMP_1.0")                                                               \
    X(GOMP_sections_end_cancel, "GOMP_4.0") X(GOMP_single_copy_start, "GOMP_1.0")
#define GOMP_TASK_WAITS(X)                                                                         \
    X(GOMP_taskwait, "GOMP_2.0")                                                                   \
    X(GOMP_taskwait_depend, "GOMP_5.0") X(GOMP_taskgroup_end, "GOMP_4.0")
#define GOMP_CRITICALS(X) X(GOMP_critical_start, "GOMP_1.0") X(GOMP_critical_name_start, "GOMP_1.0")
#define GOMP_LOCKS(X)                                                                              \
    X(omp_set_lock, "OMP_3.0")                                                                     \
    X(omp_set_lock_, "OMP_3.0") X(omp_set_nest_lock, "OMP_3.0") X(omp_set_nest_lock_, "OMP_3.0")
#define GOMP_ORDERED(X) X(GOMP_ordered_start, "GOMP_1.0")
#define GOMP_FUNCTIONS(X)                                                                          \
    GOMP_REGIONS(X)                                                                                \
    GOMP_TASKS(X)                                                                                  \
    GOMP_BARRIERS(X) GOMP_TASK_WAITS(X) GOMP_CRITICALS(X) GOMP_LOCKS(X) GOMP_ORDERED(X)

#define GOMP_ID(name, version) ID_##name,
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

/* Only the loader knows which runtime is global. This is for a thread that is about to wait for the
 * loader anyway. */
void gomp_note_global_runtime(void);
