/* A recording in a temporary folder, with the steps that most tests take. */
#pragma once

#include "formats/timeline.h"
#include "tests/support/tape.h"

enum {
    MAX_SCRATCH_RANKS = 96,
};

struct scratch_run {
    char *folder;
    uint32_t rank_count;
    struct tape *ranks[MAX_SCRATCH_RANKS];
    struct timeline *timeline;
};

/* Opens a tape for each rank, which starts with MPI_Init over [0, 10) ns. */
struct scratch_run scratch_run_new(uint32_t rank_count, size_t block_bytes);
void scratch_run_release(struct scratch_run *run);

void scratch_run_close_tapes(struct scratch_run *run);

/* Closes the tapes that are open, and merges anew. */
const struct timeline *scratch_run_merge(struct scratch_run *run);

/* Flips a byte of a file in the run's folder. */
void scratch_run_spoil(const struct scratch_run *run, const char *name, uint64_t offset);

/* A rank's incoming messages (struct message), matched or not, in their stored order. */
GArray *messages_to(const struct timeline *timeline, uint32_t rank);
