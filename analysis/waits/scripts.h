/* A row's script is its calls, boiled down to what ties it to other rows. Scripts are written in
 * parallel into a scratch file, so that the sweep over all rows holds only a little of each.
 *
 * A step is these varints: its site above its flags; the gap before it; its length; the MPI time in
 * the gap and the change to the gap, if its flags say so. Then follow the deeds at its start and
 * the needs at its end, if its flags say so, each list ending with 0. */
#pragma once

#include "analysis/waits/row_chunks.h"
#include "analysis/waits/work_change.h"
#include "formats/append_file.h"
#include "formats/vector.h"
#include "merger/progress.h"

enum step_flag {
    STEP_HAS_DEEDS = 1,
    STEP_HAS_NEEDS = 2,
    STEP_SKIPS_CALLS = 4,
    STEP_CHANGES_WORK = 8,
    STEP_FLAG_BITS = 4,
};

/* Each with its varints. An age is how long before the step's end something began. */
enum entry {
    DEED_SEND = 1,    /* how many needs will name it */
    DEED_POST,        /* the sender's row, the send's age, the size */
    NEED_RECEIVE,     /* the same */
    NEED_DELIVERY,    /* the age of its own send */
    DEED_ARRIVE,      /* the communicator, the ordinal, whether this is the root */
    NEED_MEETING,     /* the communicator, the ordinal, the arrival's site, is it the root, bytes */
    NEED_OWN_MEETING, /* of its step's last arrival: bytes */
    NEED_GATE,        /* a window, a gate of it */
    NEED_TO_OPEN,     /* the same; no need, but it must be done in the order of time */
    NEED_PROBE,       /* the sender's row, the send's age */
    NEED_TEAM,
    NEED_TO_FORK, /* no need either */
};

enum {
    /* Larger messages wait for their receiver, as in POP's replays. */
    EAGER_BYTES = 32 << 10,
    GATE_OF_POSTS = 0,
    GATE_OF_COMPLETES,
    GATE_OF_ARRIVALS,
    GATE_OF_FIRST_LOCK,
};

struct script {
    int64_t begin_ns;
    int64_t end_ns;
    uint64_t step_count;
    bool has_needs;
    struct row_chunks chunks;
};

struct scripts {
    const struct timeline *timeline;
    const uint32_t *traits; /* by site */
    const bool *is_absent;  /* by rank: its file is missing */
    int64_t to_ns;
    bool keeps_every_call;
    const struct work_change *change; /* may be NULL */
    int fd;
    struct append_file *file;
    struct progress *progress;
    struct script *by_row;
};

/* Fills `by_row` from the members before it. The caller then flushes the file. */
void scripts_write(struct scripts *scripts);
void scripts_release(struct scripts *scripts);
