/* Runs the recorded calls again as an MPI without buffers would: a send lasts until its receive is
 * posted, and a collective until all members have come. Rows go as far as they can, and a stall is
 * a deadlock that the run escaped. */
#pragma once

#include "analysis/check/mpi/meetings.h"

/* Brings every arrival to `meetings`, and reports the hidden deadlocks. */
MUST_USE bool replay_unbuffered(struct checker *checker, struct pending *pending,
                                struct meetings *meetings, GError **error);
