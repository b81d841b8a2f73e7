/* Finds deadlocks, mismatches and leaks in a run's use of MPI. See docs/check.md. */
#pragma once

#include "analysis/check/problems.h"
#include "analysis/selection.h"

/* Checks the whole run, and adds the problems that lie in the selection. */
MUST_USE bool check_mpi(struct problems *problems, const struct timeline *timeline,
                        const struct selection *selection, GError **error);
