/* What `trace-cqa --calibrate` measured on an EPYC 7003. */
#include "analysis/cqa/cores.h"

const struct figure zen3_figures[] = {
    {0},
};
