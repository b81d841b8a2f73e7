/* Another PMPI tool. It counts sends, and says so at the end after a reduction of its own. */
#include <mpi.h>
#include <stdio.h>

static int send_count;

int MPI_Send(const void *buf, int count, MPI_Datatype datatype, int dest, int tag, MPI_Comm comm)
{
    send_count++;
    return PMPI_Send(buf, count, datatype, dest, tag, comm);
}

int MPI_Finalize(void)
{
    int total;
    PMPI_Allreduce(&send_count, &total, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    if (send_count)
        printf("the tool saw %d sends\n", total);
    return PMPI_Finalize();
}
