/* Prints the mean nanoseconds of an empty parallel region. */
#include <mpi.h>
#include <stdio.h>

enum {
    REGIONS = 1000000,
};

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    double start_s = MPI_Wtime();
    for (int region = 0; region < REGIONS; region++) {
#pragma omp parallel num_threads(2)
        __asm__ volatile("");
    }
    printf("%.1f\n", (MPI_Wtime() - start_s) * 1e9 / REGIONS);
    return MPI_Finalize();
}
