/* Ranktape's other parts, from where this program lies: in a prefix or in a build folder. */
#pragma once

#include "formats/error.h"

/* The caller frees it. NULL if that command or library is not there. */
char *own_file(const char *name, GError **error);
