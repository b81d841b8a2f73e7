/* Users' compiled tables and semantic functions. */
#pragma once

#include "formats/error.h"

/* Loads just that file, whatever the loader's search path, and calls its ranktape_plugin(). */
MUST_USE bool plugin_load(const char *path, GError **error);
