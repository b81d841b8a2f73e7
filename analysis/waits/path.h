/* The critical path: from the last row to finish, backwards, crossing at each wait to its cause.
 * The waits go to a scratch file as they are found, and are then read from the last. */
#pragma once

#include "analysis/waits/digest.h"

struct wait_log;

struct path *path_new(const struct timeline *timeline, int64_t from_ns, int64_t to_ns,
                      GError **error);
void path_add(struct path *path, const struct wait *wait);

/* Also frees `path`. Each row's time is exact; its split may come from a sample of its pieces.
 * `log` may be NULL, and else gets every piece. */
MUST_USE bool path_finish(struct path *path, PathPartVector *parts, struct wait_log *log,
                          GError **error);
