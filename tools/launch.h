/* How trace-merge joins the others that a launcher has started. It links to no MPI: under a
 * launcher, it becomes its twin for that MPI. */
#pragma once

#include "merger/mergers.h"

/* Fills `mergers`, which starts as a lone one. `argv` is the whole command line. */
MUST_USE bool launch_join(struct mergers *mergers, char **argv, GError **error);
void launch_leave(void);
