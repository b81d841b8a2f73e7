/* The hot loops' results that are kept beside a recording: see docs/recording-format.md. */
#pragma once

#include "analysis/cqa/results.h"
#include "formats/error.h"
#include "formats/int_map.h"

#define LOOPS_FILE_NAME "loops.json"

struct module_loops {
    char *stamp;              /* of the CPU and the figures that the results come from */
    struct int_map addresses; /* each examined one: whether it is listed, and its loop */
    struct results results;
};

/* From a module's build id or, without one, its path. */
typedef GHashTable SavedLoops;

SavedLoops *saved_loops_new(void);
struct module_loops *module_loops_new(const char *stamp);
void module_loops_free(void *data);

/* Adds the modules that it lacks. A file that does not exist adds nothing. */
MUST_USE bool saved_loops_read(SavedLoops *saved, const char *path, GError **error);
MUST_USE bool saved_loops_write(SavedLoops *saved, const char *path, GError **error);
