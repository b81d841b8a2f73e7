/* The commands link to no MPI. They reach one through a small module for its family. */
#pragma once

#include <stddef.h>

#define MPI_BRIDGE_SYMBOL "ranktape_mpi_bridge"

/* All on MPI_COMM_WORLD. MPI's own errors end all ranks, as they do by default. */
struct mpi_bridge {
    void (*start)(int *rank, int *rank_count);
    void (*finish)(void);
    void (*broadcast)(int root, void *bytes, size_t size_bytes);
    /* A partner is ignored where the size is 0. */
    void (*swap)(int to, const void *given, size_t given_bytes, int from, void *got,
                 size_t got_bytes);
};
