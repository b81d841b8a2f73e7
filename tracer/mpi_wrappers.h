/* All that the generated wrappers need. Here each wrapper, and not each step, says what is inlined.
 */
#pragma once

#include "formats/compiler.h"

#undef HOT_INLINE
#define HOT_INLINE static inline __attribute__((hot))

/* Optimised for size, so it calls the one shared copy of each step. */
#define SMALL_WRAPPER RARE static int
#ifdef __NO_INLINE__
#define INLINED_WRAPPER SMALL_WRAPPER
#else
#define INLINED_WRAPPER __attribute__((noinline, flatten)) static int
#endif

#include "collector/session.h"
#include "tracer/mpi_polls.h"
#include "tracer/mpi_scopes.h"
#include "tracer/mpi_sizes.h"
#include "tracer/mpi_spawn.h"
