/* What each thread of an unfinished rank was doing when its recording ended. */
#pragma once

#include "analysis/check/mpi/pending.h"

enum act {
    ACT_NOTHING, /* it has ended, or only waits for another thread */
    ACT_WORKS,   /* it may yet make any call */
    ACT_WAITS,   /* it has long been in one MPI call */
    ACT_SPINS,   /* it has long polled in vain, in a loop that nothing else can end */
    ACT_POLLS,   /* the same, but its loop may end by itself */
};

struct last_act {
    enum act act;
    struct spot spot;
    bool tests_requests;
    bool probes;
    struct open_part probe; /* what covers all its probes */
};

/* Fills in the rank's rows. Returns whether a thread without a row may be at work. */
bool last_acts_find(struct checker *checker, const struct pending *pending, uint32_t rank,
                    struct last_act *by_row);
