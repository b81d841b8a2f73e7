/* Heat along a rod that is split over the ranks. The last rank gets twice the work, so the others
 * wait for it: that is what the timeline shows. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    STEPS = 200,
    STEPS_PER_CHECK = 10,
    CELLS_PER_RANK = 100000,
};

static void exchange_edges(double *heat, int cells, int left, int right)
{
    MPI_Request requests[4];
    MPI_Irecv(&heat[0], 1, MPI_DOUBLE, left, 0, MPI_COMM_WORLD, &requests[0]);
    MPI_Irecv(&heat[cells + 1], 1, MPI_DOUBLE, right, 1, MPI_COMM_WORLD, &requests[1]);
    MPI_Isend(&heat[cells], 1, MPI_DOUBLE, right, 0, MPI_COMM_WORLD, &requests[2]);
    MPI_Isend(&heat[1], 1, MPI_DOUBLE, left, 1, MPI_COMM_WORLD, &requests[3]);
    MPI_Waitall(4, requests, MPI_STATUSES_IGNORE);
}

/* Returns this rank's share of the heat. */
static double diffuse(double *heat, int cells)
{
    double before = heat[0], sum = 0;
    for (int cell = 1; cell <= cells; cell++) {
        double here = heat[cell];
        heat[cell] = (before + 2 * here + heat[cell + 1]) / 4;
        before = here;
        sum += heat[cell];
    }
    return sum;
}

int main(int argc, char **argv)
{
    int rank, ranks;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);

    int cells = rank == ranks - 1 ? 2 * CELLS_PER_RANK : CELLS_PER_RANK;
    double *heat = calloc((size_t)cells + 2, sizeof *heat), total = 0;
    if (!heat)
        return MPI_Abort(MPI_COMM_WORLD, 1);
    heat[1] = 1000;

    for (int step = 1; step <= STEPS; step++) {
        exchange_edges(heat, cells, (rank + ranks - 1) % ranks, (rank + 1) % ranks);
        double share = diffuse(heat, cells);
        if (step % STEPS_PER_CHECK == 0)
            MPI_Allreduce(&share, &total, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    }
    if (rank == 0)
        printf("total heat after %d steps: %.3f\n", STEPS, total);

    free(heat);
    MPI_Finalize();
    return 0;
}
