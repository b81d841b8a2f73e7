/* Each row's calls, boiled down to the steps of a replay without buffering. Like the scripts of
 * analysis/waits, they are written in parallel into a scratch file, and read back a chunk at a
 * time. Only whole ranks have steps, and only for what passes between such ranks.
 *
 * A step is four varints: its site above its type, its time less the last step's, and the two
 * numbers below, the first less the last step's. An arrival then has its root, its operation, and
 * the bytes sent and received. */
#pragma once

#include "analysis/check/mpi/pending.h"
#include "analysis/waits/row_chunks.h"
#include "analysis/waits/scratch_file.h"
#include "merger/progress.h"

enum step_type {
    STEP_SEND,         /* the receiver, 0 */
    STEP_POST,         /* the sender's row, the send's time less this step's */
    STEP_POST_ANY,     /* the same, where another run could have taken another sender's message */
    STEP_TAKE,         /* the same, where another run could have completed another request */
    STEP_ARRIVE,       /* the communicator, the ordinal */
    STEP_MEET,         /* an arrival that then awaits the others */
    STEP_AWAIT_SEND,   /* as a post */
    STEP_AWAIT_POST,   /* the receiver, the send's time less this step's */
    STEP_AWAIT_OTHERS, /* as an arrival */
    STEP_TYPE_BITS = 4,
};

struct row_steps {
    struct row_chunks chunks;
    bool completes_for_others; /* threads, so that its posts may come too late in its steps */
};

/* Returns them by row. The caller flushes the file, and frees each row's chunks. */
struct row_steps *steps_write(const struct checker *checker, struct pending *pending,
                              const struct scratch_file *scratch, struct progress *progress);
