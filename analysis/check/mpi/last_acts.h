/* What each thread of an unfinished rank was doing when its recording ended. */
#pragma once

#include "analysis/check/mpi/pending.h"

enum act {
    ACT_NOTHING, /* it has ended, or only waits for another thread */
    ACT_WORKS,   /* it may yet make any call */
    ACT_WAITS,   /* it has long been in one MPI call */
    ACT_SPINS,   /* it has long done nothing but poll in vain */
    ACT_DOZES,   /* the same, but it sleeps between its polls */
};

struct last_act {
    enum act act;
    struct spot spot;
    bool tests_requests;
    bool probes;
    struct open_part probe; /* what covers all its probes */
};

/* Fills in the rank's rows. Returns whether the rank may also have a thread at work that has none.
 */
bool last_acts_find(struct checker *checker, const struct pending *pending, uint32_t rank,
                    struct last_act *by_row);
