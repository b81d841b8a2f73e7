/* Reads the loaded modules' tables of symbols. Unlike dlsym(), this does not wait while another
 * thread runs a library's constructor. Only a symbol's default version counts. */
#pragma once

#include <stddef.h>

/* How many modules export `name`. `address` is one of those, or NULL. */
unsigned exports_find(const char *name, void **address);

/* In these two, `path` is the loader's own string for a module. NULL if it has no such export. */
void *exports_find_in(const char *path, const char *name);

/* Finds each name, or NULL, where the loader looks after the global libraries: in the library whose
 * loading brought in the module, and in what that needs. */
void exports_find_for(const char *path, const char *const *names, size_t count, void **addresses);
