/* Whose code a frame of a stack is in. */
#pragma once

#include <stdbool.h>

enum owner {
    OWNER_USER,
    OWNER_MPI, /* or the tracer */
    OWNER_OPENMP,
    OWNER_ENGINE,  /* a checker's own stand-in for malloc() and the like */
    OWNER_LIBRARY, /* the system's, a language's, or one without source lines */
};

/* Either text may be empty. */
enum owner owner_of(const char *module, const char *file);

/* As the shell does, with `@(a|b)` and `?(a)`. */
bool glob_matches(const char *patterns, const char *text);
