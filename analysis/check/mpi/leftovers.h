/* Reports the messages, requests and objects that a run left behind. */
#pragma once

#include "analysis/check/mpi/pending.h"

/* After the replay, whose counts of withdrawn messages it uses up. */
void leftovers_report(struct checker *checker, struct pending *pending);
