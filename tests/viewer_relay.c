/* A run whose picture is known: each rank waits in MPI_Recv for the one before it, computes,
 * sends to the next, and waits in MPI_Barrier for the rest. With the argument `die`, the last rank
 * is killed instead of joining them. */
#include <mpi.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

enum {
    COMPUTING_US = 150000
};

int main(int argc, char **argv)
{
    int rank, size, baton = 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    if (rank > 0)
        MPI_Recv(&baton, 1, MPI_INT, rank - 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    usleep(COMPUTING_US);
    if (rank + 1 < size)
        MPI_Send(&baton, 1, MPI_INT, rank + 1, 0, MPI_COMM_WORLD);
    else if (argc > 1 && strcmp(argv[1], "die") == 0)
        raise(SIGKILL);
    usleep(COMPUTING_US / 5);
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Finalize();
    return 0;
}
