/* The programs and libraries that a run loaded. */
#pragma once

#include "formats/timeline.h"

/* Empty if it has none. */
const char *module_build_id(const struct timeline *timeline, const char *path);
