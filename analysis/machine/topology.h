/* hwloc's description of a rank's host. */
#pragma once

#include "formats/timeline.h"

#include <hwloc.h>

/* NULL if that rank has none. The caller destroys it. */
hwloc_topology_t topology_of_rank(const struct timeline *timeline,
                                  const struct timeline_rank *rank);
