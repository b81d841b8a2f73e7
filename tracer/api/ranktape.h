/* Names regions and values in a Ranktape recording, and pauses it. There is nothing to link to: in
 * a run without libtrace.so, each of these does nothing. Any thread may call them. */
#ifndef RANKTAPE_H
#define RANKTAPE_H

#include <dlfcn.h>
#include <string.h>

/* The API for analyses, which does need a library. A lone copy of this file goes without it. */
#ifdef __has_include
#if __has_include("ranktape_analysis.h")
#include "ranktape_analysis.h"
#endif
#endif

enum ranktape_request {
    RANKTAPE_BEGIN,
    RANKTAPE_END,
    RANKTAPE_VALUE,
    RANKTAPE_PAUSE,
    RANKTAPE_RESUME
};

/* Programs that were built with any release call this, so its meaning never changes. */
typedef void ranktape_hook_type(int request, const char *name, size_t length, double value);

static inline void ranktape_ask(enum ranktape_request request, const char *name, double value)
{
    static char absent;
    static void *found;
    ranktape_hook_type *hook;
    void *address = __atomic_load_n(&found, __ATOMIC_RELAXED);
    if (!address) {
        address = dlsym(NULL, "ranktape_hook");
        if (!address && dlerror())
            address = &absent;
        __atomic_store_n(&found, address, __ATOMIC_RELAXED);
    }
    memcpy(&hook, &address, sizeof hook);
    if (address && address != &absent)
        hook(request, name, name ? strlen(name) : 0, value);
}

/* An end closes this thread's latest open region of that name. */
static inline void ranktape_begin(const char *region)
{
    ranktape_ask(RANKTAPE_BEGIN, region, 0);
}

static inline void ranktape_end(const char *region)
{
    ranktape_ask(RANKTAPE_END, region, 0);
}

static inline void ranktape_value(const char *name, double value)
{
    ranktape_ask(RANKTAPE_VALUE, name, value);
}

/* These two act on all threads of the rank, as MPI_Pcontrol(0) and MPI_Pcontrol(1) do. */
static inline void ranktape_pause(void)
{
    ranktape_ask(RANKTAPE_PAUSE, NULL, 0);
}

static inline void ranktape_resume(void)
{
    ranktape_ask(RANKTAPE_RESUME, NULL, 0);
}

#endif
