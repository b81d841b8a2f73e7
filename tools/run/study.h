/* Carries out an experiment's runs, in turn. */
#pragma once

#include "tools/run/experiment.h"
#include "tools/run/job.h"

struct study_results {
    GPtrArray
        *recordings;      /* the fastest of each size, from the smallest; or the last that failed */
    GPtrArray *troubles;  /* a line for each run that failed */
    struct ending ending; /* the first that was bad */
};

/* Also chooses what the user left open. Only says what it would run if `is_dry`. */
MUST_USE bool study_run(struct experiment *experiment, bool is_dry, struct study_results *results,
                        GError **error);
void study_results_release(struct study_results *results);
