/* Times the probes on this machine's own core. */
#pragma once

#include "analysis/cqa/figures.h"
#include "merger/open.h"

MUST_USE bool calibrate(FigureTable *figures, const struct merge_observer *observer,
                        GError **error);
