/* What must be noted right after a merge, while the binaries and sources are the recorded ones. */
#pragma once

#include "merger/open.h"

/* It only ever notes a failure. */
void keepsakes_save(const struct timeline *timeline, const struct merge_observer *observer);

/* Where a file of that name lies beside the recording. The caller frees it. NULL, with `error`
 * filled, for a timeline that has no recording. */
char *beside_recording(const struct timeline *timeline, const char *name, GError **error);
