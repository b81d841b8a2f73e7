/* Sets a run's problems beside those of earlier runs: which are new, still there, or fixed. */
#pragma once

#include "analysis/check/problem_list.h"
#include "analysis/selection.h"

#define NO_BASELINE "none"

/* Appends the fixed ones. Without a `baseline`, it takes the earlier recordings in the same folder
 * that are of the same program and the same check, and then it never fails. */
MUST_USE bool history_compare(struct problems *problems, const struct timeline *timeline,
                              const char *baseline, const struct merge_observer *observer,
                              GError **error);
