/* What libtrace.so learns from an OpenMP runtime, whichever it is, and tells the recording. */
#pragma once

#include <stdint.h>

enum openmp_wait {
    OPENMP_WORKING,
    OPENMP_IDLE, /* between parallel regions */
    OPENMP_BARRIER,
    OPENMP_TASK_WAIT,
    OPENMP_CRITICAL,
    OPENMP_LOCK,
    OPENMP_ORDERED,
    OPENMP_WAIT_COUNT,
};

enum {
    OPENMP_WAIT_SHIFT = 56,
};

/* What a thread waits for, and where. Without a site, that is its parallel region. 0 is work. */
static inline uint64_t openmp_state(enum openmp_wait wait, const void *site)
{
    return (uint64_t)wait << OPENMP_WAIT_SHIFT | (uintptr_t)site;
}

/* One run of a parallel region. NULL stands for one that is not recorded. */
struct team;

struct openmp_events {
    /* The thread that meets the region calls the first and the last. Each member joins. */
    struct team *(*team_begins)(const void *site);
    void (*joins)(struct team *team);
    void (*team_ends)(struct team *team);

    /* Returns the state before. */
    uint64_t (*switch_to)(uint64_t state);

    /* A lock may be asked for and never got, so its wait is recorded afterwards. */
    void (*asks_for_lock)(void);
    void (*got_lock)(uint64_t state);
};
