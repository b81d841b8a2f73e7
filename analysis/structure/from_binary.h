/* Functions, loops and calls from machine code, for whatever was not read as Fortran. */
#pragma once

#include "analysis/structure/files.h"

/* The functions that the run has been in or that the Fortran calls and, where there is debug
 * information, all that they call. */
MUST_USE bool binary_add_used(struct code *code, const struct timeline *timeline,
                              const struct used_module *module, GError **error);

/* All functions of a program, a library or an object file. */
MUST_USE bool binary_add_whole(struct code *code, const char *path, GError **error);
