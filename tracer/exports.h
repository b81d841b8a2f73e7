/* Reads the loaded modules' tables of symbols. Unlike dlsym(), this does not wait while another
 * thread runs a library's constructor. */
#pragma once

/* How many modules export `name` in a default version. `address` is one of those, or NULL. */
unsigned exports_find(const char *name, void **address);
