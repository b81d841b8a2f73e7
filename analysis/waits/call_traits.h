/* What each kind of call does to other threads, by its class and its name. */
#pragma once

#include "formats/timeline.h"

enum call_trait {
    TRAIT_KEEPS_TIME = 1 << 0, /* no network would make it shorter */
    TRAIT_POLLS = 1 << 1,      /* or probes */
    TRAIT_DEFERS = 1 << 2,     /* a later call completes it */
    TRAIT_SYNCHRONOUS = 1 << 3,
    TRAIT_FROM_ROOT = 1 << 4,
    TRAIT_TO_ROOT = 1 << 5,
    TRAIT_ONE_SIDED = 1 << 6,
    TRAIT_NO_MEETING = 1 << 7, /* its place among its communicator's collectives is not its own */
    TRAIT_LOCKS = 1 << 8,
    TRAIT_UNLOCKS = 1 << 9,
    TRAIT_POSTS = 1 << 10,
    TRAIT_AWAITS_POST = 1 << 11,
    TRAIT_COMPLETES = 1 << 12,
    TRAIT_AWAITS_COMPLETE = 1 << 13,
    TRAIT_OPENMP_BARRIER = 1 << 14,
    TRAIT_OPENMP_IDLE = 1 << 15,
    TRAIT_OPENMP_OTHER = 1 << 16,
    TRAIT_MEETS_SOME = 1 << 17, /* a collective in which each member needs only some others */

    TRAITS_OF_GATES = (TRAIT_AWAITS_COMPLETE << 1) - TRAIT_LOCKS,
    TRAITS_OF_OPENMP = TRAIT_OPENMP_BARRIER | TRAIT_OPENMP_IDLE | TRAIT_OPENMP_OTHER,
};

enum {
    /* A loop of polls is a wait if it spends one part in this many inside them. */
    TIGHT_LOOP_PARTS = 4,
};

/* `send` for `MPI_Send` and `MPI_Send_c`. The caller frees it. */
char *call_plain_name(const char *name);

/* By site. The caller frees them. */
uint32_t *call_traits_by_site(const struct timeline *timeline);
