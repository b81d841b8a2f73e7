/* A seeded random run, with a plain list of everything in it to check answers against. It has
 * bursts and long pauses, wildcards, and requests that are completed out of order. */
#pragma once

#include "tests/support/scratch_run.h"

struct true_call {
    enum tape_call_id id;
    int64_t begin_ns;
    int64_t end_ns;
};

struct random_run {
    struct scratch_run scratch;
    GArray *calls[MAX_SCRATCH_RANKS]; /* struct true_call */
    GArray *messages;                 /* struct message, in the order of their receives' posting */
    uint64_t collective_count;
};

/* Merges it too. */
struct random_run random_run_new(uint32_t seed, uint32_t rank_count, uint32_t step_count,
                                 uint32_t plain_kind_count);
void random_run_release(struct random_run *run);

/* The timeline's kind for a call, or 0 if it has none. */
uint32_t kind_of_call(const struct timeline *timeline, enum tape_call_id id);
