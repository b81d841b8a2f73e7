/* From what the user named to an open timeline. */
#pragma once

#include "formats/timeline.h"
#include "merger/mergers.h"

/* Either function may be NULL. `progress` is called from any thread, but by one at a time,
 * and last with a NULL stage. */
struct merge_observer {
    void (*note)(const char *text, void *data);
    void (*progress)(const char *stage, double fraction, void *data);
    void *data;
};

enum merge_policy {
    MERGE_IF_NEEDED,
    MERGE_ALWAYS,
};

/* `path` is a foreign trace, a timeline, one recording's folder, or a folder of them, whose newest
 * is taken and noted. The timeline's problems are noted too. Returns NULL and fills `error` when
 * nothing can be read. */
MUST_USE struct timeline *merger_open(const char *path, enum merge_policy policy,
                                      const struct merge_observer *observer, GError **error);

/* Merges anew, with the other mergers. Only the first gets the timeline. */
MUST_USE bool merger_merge(const char *path, struct mergers *mergers,
                           const struct merge_observer *observer, struct timeline **timeline,
                           GError **error);
