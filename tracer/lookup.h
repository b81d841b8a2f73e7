/* Finds functions, and our own backends, for libtrace.so. */
#pragma once

/* The definition that the code at `site` would have reached without us, or NULL. */
void *lookup_next(const char *name, const void *site);

/* The handle of the library that holds `symbol`. It stays open. */
void *lookup_library_of(const void *symbol);

/* Loads a library from our own folder, wherever a link to us may be. NULL with dlerror() set. */
void *lookup_open_beside_us(const char *name);
