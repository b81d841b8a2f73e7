/* One screen for people: the summary, without what has nothing to say, and the top findings. */
#pragma once

#include "analysis/selection.h"

#include <stdio.h>

/* Writes nothing on failure. */
MUST_USE bool overview_write(const struct timeline *timeline, const struct selection *selection,
                             FILE *out, GError **error);
