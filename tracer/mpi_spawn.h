/* Makes a spawned world part of its parents' recording. A hint of the spawn gives the children a
 * variable with the job's folder and the key of the intercommunicator. */
#pragma once

#include "tracer/mpi_communicators.h"

struct spawn {
    uint64_t key;
    int count;
    MPI_Info *infos; /* to pass instead of the program's, or NULL */
};

struct spawn spawn_begin(MPI_Comm parent, int root, int count, const MPI_Info *infos);

/* `made` is MPI_COMM_NULL after a failure. */
void spawn_end(struct spawn *spawn, MPI_Comm made);

/* For a world that has just started. */
void spawn_meet_parent(void);
