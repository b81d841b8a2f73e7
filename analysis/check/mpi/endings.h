/* How each rank ended, and the calls that MPI refused. */
#pragma once

#include "analysis/check/mpi/checker.h"

void endings_find_fates(struct checker *checker);

/* The rank's last MPI call, of whichever thread. */
struct found_call endings_last_call(struct checker *checker, uint32_t rank);

/* Last of all checks: it leaves out the ranks that another has explained. */
void endings_report(struct checker *checker);
