/* The hot loops with the time that the chosen rows spend in them, and what changing them would
 * save. */
#pragma once

#include "analysis/loops/hot_loops.h"
#include "analysis/loops/options.h"

struct loop_times {
    int64_t self_ns;
    int64_t total_ns;
    int64_t mpi_ns;
    int64_t serial_ns; /* its work outside MPI and outside OpenMP's teams */
    int64_t waiting_ns;
};

/* A change makes some part of each of some loops faster. */
struct loop_change {
    const struct value *advice; /* its row, or NULL */
    uint32_t loop;
    double gain;
    bool takes_callees;
    bool is_threading;
};

/* The whole program's gain if all loops changed in one way. */
enum outlook {
    OUTLOOK_ADVICE,
    OUTLOOK_VECTORISED,
    OUTLOOK_UNCHAINED,
    OUTLOOK_ARITHMETIC,
    OUTLOOK_MEMORY,
    OUTLOOK_THREADS,
    OUTLOOKS,
};

struct loop_profile {
    struct hot_loops hot;
    struct loop_times *times; /* by loop */
    uint32_t *source_of;      /* by loop: its place among the next */
    VECTOR(uint32_t) sources; /* one machine loop of each source loop, the hottest first */
    VECTOR(struct loop_change) changes;
    int64_t *savings_ns; /* by change, and then by outlook */
    unsigned core_count;
    struct int_map by_frame; /* CPU time, as `second` */
};

/* `profile` starts zeroed, and needs loop_profile_release() either way. */
MUST_USE bool loop_profile_make(struct loop_profile *profile, const struct timeline *timeline,
                                const struct selection *selection, bool with_threads,
                                GError **error);
MUST_USE bool loop_profile_of_run(struct loop_profile *profile, const struct timeline *timeline,
                                  GError **error);
void loop_profile_release(struct loop_profile *profile);

/* The loops' numbers, by their own time. The caller frees them. */
uint32_t *loop_profile_by_heat(const struct loop_profile *profile);

/* The loops by their own time, their advice by its saving, and their blocks and instructions.
 * `function` may be NULL for all. `results` has been initialised. */
void loop_profile_fill(const struct loop_profile *profile, struct results *results,
                       const char *function);
MUST_USE bool loop_profile_results(struct results *results, const struct timeline *timeline,
                                   const struct selection *selection, const char *function,
                                   GError **error);

static inline void loop_row_add_times(struct value *row, const struct loop_times *times)
{
    row[LOOP_SELF] = value_number(VALUE_TIME, times->self_ns);
    row[LOOP_TOTAL] = value_number(VALUE_TIME, times->total_ns);
    row[LOOP_MPI] = value_number(VALUE_TIME, times->mpi_ns);
}
