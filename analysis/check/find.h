/* Looks for one run's problems, or takes them from the last time that it did. */
#pragma once

#include "analysis/check/problem_list.h"
#include "analysis/selection.h"

/* They have ids, and all are new. NULL after a failure. */
MUST_USE struct problems *problems_find(const struct timeline *timeline,
                                        const struct selection *selection, bool is_afresh,
                                        GError **error);
