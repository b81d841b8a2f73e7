/* Times the probes on this machine's own core. */
#pragma once

#include "analysis/cqa/figures.h"
#include "merger/open.h"

MUST_USE bool calibrate(FigureTable *figures, const struct merge_observer *observer,
                        GError **error);

/* The assembly that it would run on such a machine. The caller frees it. */
char *calibration_source(enum machine machine, unsigned widest_bits);
