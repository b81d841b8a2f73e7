/* The main thread's time in our own code, apart from GTK's. The benchmark reads it. */
#pragma once

#include "formats/compiler.h"

#include <glib.h>
#include <stdint.h>

extern int64_t own_work_us;

/* A stretch within another is counted once, since the outer one's sum replaces the inner one's. */
static inline void own_work_end(const int64_t *origin_us)
{
    own_work_us = g_get_monotonic_time() - *origin_us;
}

#define COUNT_AS_OWN_WORK                                                                          \
    G_GNUC_UNUSED CLEANUP(own_work_end)                                                            \
    int64_t origin_us_ = g_get_monotonic_time() - own_work_us
