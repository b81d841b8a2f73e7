/* What must be noted right after a merge, while the binaries and sources are the recorded ones. */
#pragma once

#include "merger/open.h"

/* It only ever notes a failure. */
void keepsakes_save(const struct timeline *timeline, const struct merge_observer *observer);
