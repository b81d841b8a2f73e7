/* What the parts of libtrace.so ask of each other. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* `PMPI_Send` for `MPI_Send`. NULL for a call that is not recorded. */
const char *preload_profiling_name(const char *name);

bool preload_is_alone(void);

/* Threads that start meanwhile are MPI's own or the tracer's, and are left alone. */
void threads_set_starting_mpi(bool is_starting);

/* Both tell the new recording of what came before it. */
void threads_hand_over(void);
void api_hand_over(void);

/* The address itself or, for one of ours, the start of the region that this thread runs. */
const void *gomp_site(const void *return_address);

/* Rises with every dlclose(). */
extern _Atomic uint64_t unload_count __attribute__((visibility("hidden")));
