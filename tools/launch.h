/* How trace-merge joins the others that a launcher has started. Only then does it load an MPI. */
#pragma once

#include "merger/mergers.h"

/* Fills `mergers`, which starts as a lone one. */
MUST_USE bool launch_join(struct mergers *mergers, GError **error);
void launch_leave(void);
