/* The ranks of a running job on this node, in groups that have the same stack. */
#pragma once

#include "analysis/selection.h"
#include "analysis/table/table.h"
#include "merger/folder.h"

/* A row for each frame of each group, with the smallest group first. `table` starts zeroed.
 * `chosen_ranks` is as --ranks takes it, or NULL. Those that cannot be read are noted, and if none
 * can, it fails. */
MUST_USE bool running_stacks_fill(struct table *table, const char *recording,
                                  const char *chosen_ranks, const struct merge_observer *observer,
                                  GError **error);
void running_stacks_write_text(const struct table *table, FILE *out);
