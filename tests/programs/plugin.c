/* Built twice, under two names, with the same code at the same addresses. */
#include <mpi.h>
#include <stddef.h>

int start(void);
int NAME(void);
int finish(void);

/* These two jump to MPI, so that the return address lies in the host. */
int start(void)
{
    return MPI_Init(NULL, NULL);
}

int finish(void)
{
    return MPI_Finalize();
}

int NAME(void)
{
    return MPI_Barrier(MPI_COMM_WORLD) != MPI_SUCCESS;
}
