/* The loops in which a run's samples fall, with what the model says of them. */
#pragma once

#include "analysis/loops/saved.h"
#include "analysis/profile/contexts.h"
#include "analysis/selection.h"

#define NO_LOOP UINT32_MAX

struct hot_loop {
    const struct value *row; /* of the loops' table, without times */
    const struct module_loops *module;
    uint32_t outer; /* an earlier one, or NO_LOOP */
};

/* What a sample of one call stack says. */
struct loop_stack {
    uint32_t loop;   /* the innermost around its last place that has one, or NO_LOOP */
    uint32_t caller; /* the frame that holds the next loop further out, or 0 */
    bool is_own;     /* the sample is in that loop's own instructions */
    bool is_waiting; /* in MPI or in OpenMP's runtime */
    bool is_in_mpi;
    bool is_in_team;
};

struct hot_loops {
    const struct timeline *timeline;
    SavedLoops *saved;
    VECTOR(struct hot_loop) loops;
    struct loop_stack *stacks; /* by frame */
    uint32_t frame_count;
};

/* Takes the saved results, and analyses and saves what they lack. A module that cannot be analysed
 * gets a note. `hot` starts zeroed, and needs hot_loops_release() either way. */
MUST_USE bool hot_loops_open(struct hot_loops *hot, const struct timeline *timeline,
                             const struct selection *selection, GError **error);
void hot_loops_release(struct hot_loops *hot);

/* After a merge, while the binaries are still the recorded ones. It only ever notes a failure. */
void hot_loops_save(const struct timeline *timeline, const struct merge_observer *observer);

static inline struct loop_stack hot_loops_stack(const struct hot_loops *hot, uint64_t frame)
{
    return frame < hot->frame_count ? hot->stacks[frame] : (struct loop_stack){NO_LOOP};
}
