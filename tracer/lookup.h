/* Finds functions, and our own backends, for libtrace.so. */
#pragma once

#include <dlfcn.h>
#include <limits.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The C library's dlsym() and dlclose(), past our own. */
void *(*lookup_real_dlsym(void))(void *handle, const char *name);
void *lookup_symbol(void *handle, const char *name);
int lookup_close(void *handle);

/* The C library's version of a function that we export too. */
#define NEXT(name)                                                                                 \
    __extension__({                                                                                \
        static void *_Atomic next_;                                                                \
        void *found_ = next_;                                                                      \
        if (!found_)                                                                               \
            next_ = found_ = lookup_symbol(RTLD_NEXT, #name);                                      \
        (__typeof__(&(name)))found_;                                                               \
    })

/* Defines `real_name()`, which gives NEXT(name), and calls that as libtrace.so is loaded. The first
 * to need it may be a signal handler, or a thread that a library's constructor waits for, and
 * neither may be the one to look it up. */
#define FIND_EARLY(name)                                                                           \
    static __typeof__(&(name)) real_##name(void)                                                   \
    {                                                                                              \
        return NEXT(name);                                                                         \
    }                                                                                              \
    __attribute__((constructor)) static void find_##name(void)                                     \
    {                                                                                              \
        real_##name();                                                                             \
    }

struct loaded_module {
    size_t place; /* in the order of loading */
    uintptr_t begin;
    uintptr_t end;
    const char *path; /* the loader's own */
};

/* Takes none of the locks that are held while a library's constructors run. */
bool lookup_module_at(const void *address, struct loaded_module *found);
bool lookup_is_ours(const void *address);

/* The definition that the code at `site` would have reached without us, or NULL. */
void *lookup_next(const char *name, const void *site);
void *lookup_next_version(const char *name, const char *version, const void *site);

/* The handle of the library that holds `symbol`. It stays open. */
void *lookup_library_of(const void *symbol);

/* Loads a library from our own folder, wherever a link to us may be. NULL with dlerror() set. */
void *lookup_open_beside_us(const char *name);
