/* Says why an unfinished run's ranks wait: for each other, or for one that computes or has ended.
 */
#pragma once

#include "analysis/check/mpi/meetings.h"

/* After the replay has brought all arrivals to `meetings`. */
void hangs_report(struct checker *checker, const struct pending *pending,
                  const struct meetings *meetings);
