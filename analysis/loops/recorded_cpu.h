/* The CPU that a run was recorded on. */
#pragma once

#include "analysis/cqa/cores.h"
#include "formats/timeline.h"

struct recorded_cpu {
    struct core_choice choice; /* this machine's, as a guess, if the run does not tell */
    unsigned cores_per_rank;   /* 0 if it is not known */
};

/* By the first host that has a topology. */
struct recorded_cpu recorded_cpu_of(const struct timeline *timeline);
