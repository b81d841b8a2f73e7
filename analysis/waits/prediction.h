/* Saves a replay as a timeline of its own, which every command opens. */
#pragma once

#include "analysis/waits/what_if.h"

/* Fails unless `path` ends in .rtl, and is new or an earlier prediction. */
MUST_USE bool prediction_check_path(const char *path, GError **error);

/* As what_if_run(). It needs 32 bytes of scratch space for each call. */
MUST_USE bool prediction_save(const struct what_if *what_if, const struct timeline *timeline,
                              const struct selection *selection, struct sweep_result *result,
                              GError **error);
