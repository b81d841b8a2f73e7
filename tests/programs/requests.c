/* Persistent requests, matched probes, non-blocking collectives and polls. */
#include "tests/programs/scenario.h"

#include <unistd.h>

static int out[4096], in[4096];

/* Two ranks. A message's tag is its number of ints. */
static void persistent(void)
{
    static char buffer[65536];
    MPI_Request requests[4];
    int flag = 0, index;
    MPI_Buffer_attach(buffer, sizeof buffer);
    MPI_Recv_init(in, 100, MPI_INT, MPI_ANY_SOURCE, 3, WORLD, &requests[0]);
    MPI_Recv_init(in + 100, 3000, MPI_INT, !rank, 2000, WORLD, &requests[1]);
    MPI_Ssend_init(out, 3, MPI_INT, !rank, 3, WORLD, &requests[2]);
    /* Open MPI gives this one a new handle when it is started while its last message is under way.
     */
    MPI_Bsend_init(out, 2000, MPI_INT, !rank, 2000, WORLD, &requests[3]);
    for (int step = 0; step < 3; step++) {
        MPI_Start(&requests[3]);
        MPI_Wait(&requests[3], MPI_STATUS_IGNORE);
    }
    MPI_Barrier(WORLD);
    MPI_Startall(3, requests);
    MPI_Waitall(4, requests, MPI_STATUSES_IGNORE);
    MPI_Waitall(4, requests, MPI_STATUSES_IGNORE);
    MPI_Startall(3, requests);
    for (int done = 0; done < 3; done++)
        MPI_Waitany(4, requests, &index, MPI_STATUS_IGNORE);
    MPI_Start(&requests[1]);
    while (!flag)
        MPI_Test(&requests[1], &flag, MPI_STATUS_IGNORE);
    for (index = 0; index < 4; index++)
        MPI_Request_free(&requests[index]);
    MPI_Barrier(WORLD);
}

/* Two ranks. The probes claim the messages of 1 and 2 ints, so the plain receive gets the third. */
static void probes(void)
{
    MPI_Message first, second;
    MPI_Request request;
    int flag = 0;
    for (int count = 1; rank == 0 && count <= 3; count++)
        MPI_Send(out, count, MPI_INT, 1, 7, WORLD);
    if (rank == 0)
        return;
    MPI_Mprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, &first, MPI_STATUS_IGNORE);
    while (!flag)
        MPI_Improbe(0, 7, WORLD, &flag, &second, MPI_STATUS_IGNORE);
    MPI_Recv(in, 9, MPI_INT, 0, 7, WORLD, MPI_STATUS_IGNORE);
    MPI_Imrecv(in, 9, MPI_INT, &second, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Mrecv(in, 9, MPI_INT, &first, MPI_STATUS_IGNORE);
    MPI_Mprobe(MPI_PROC_NULL, 0, WORLD, &first, MPI_STATUS_IGNORE);
    MPI_Mrecv(in, 9, MPI_INT, &first, MPI_STATUS_IGNORE);
}

/* Three ranks on a ring, where each has two neighbours. */
static void neighbours(void)
{
    MPI_Comm ring;
    MPI_Request requests[3];
    MPI_Datatype types[] = {MPI_INT, MPI_INT};
    int counts[] = {3, 3}, starts[] = {0, 8};
    MPI_Aint places[] = {0, 32};
    MPI_Cart_create(WORLD, 1, &ranks, (int[]){1}, 0, &ring);
    MPI_Neighbor_allgather(out, 1, MPI_INT, in, 1, MPI_INT, ring);
    MPI_Neighbor_allgatherv(out, 3, MPI_INT, in, counts, starts, MPI_INT, ring);
    MPI_Neighbor_alltoall(out, 2, MPI_INT, in, 2, MPI_INT, ring);
    MPI_Neighbor_alltoallw(out, counts, places, types, in, counts, places, types, ring);
    MPI_Ineighbor_alltoallv(out, counts, starts, MPI_INT, in, counts, starts, MPI_INT, ring,
                            &requests[0]);
    MPI_Iallreduce(out, in + 100, 5, MPI_INT, MPI_SUM, WORLD, &requests[1]);
    MPI_Ibarrier(WORLD, &requests[2]);
    MPI_Waitall(3, requests, MPI_STATUSES_IGNORE);
}

/* Two ranks. */
static void windows(void)
{
    MPI_Win window;
    MPI_Request request;
    int *memory;
    MPI_Win_allocate(sizeof in, sizeof *in, MPI_INFO_NULL, WORLD, &memory, &window);
    MPI_Win_fence(0, window);
    MPI_Put(out, 2, MPI_INT, !rank, 0, 2, MPI_INT, window);
    MPI_Get(in, 3, MPI_INT, !rank, 10, 3, MPI_INT, window);
    MPI_Win_fence(MPI_MODE_NOSUCCEED, window);
    MPI_Win_lock(MPI_LOCK_SHARED, !rank, 0, window);
    MPI_Raccumulate(out, 4, MPI_INT, !rank, 20, 4, MPI_INT, MPI_SUM, window, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Get_accumulate(NULL, 0, MPI_INT, in, 5, MPI_INT, !rank, 30, 5, MPI_INT, MPI_NO_OP, window);
    MPI_Fetch_and_op(out, in + 10, MPI_INT, !rank, 40, MPI_SUM, window);
    MPI_Win_unlock(!rank, window);
    MPI_Win_free(&window);
}

/* Two ranks. */
static void files(void)
{
    MPI_File file;
    MPI_Request request;
    MPI_File_open(WORLD, "data", MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &file);
    MPI_File_write_at_all(file, 400L * rank, out, 100, MPI_INT, MPI_STATUS_IGNORE);
    MPI_File_iwrite_at(file, 800 + 8L * rank, out, 2, MPI_INT, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_File_sync(file);
    MPI_File_read(file, in, 7, MPI_INT, MPI_STATUS_IGNORE);
    MPI_File_read_all(file, in, 9, MPI_INT, MPI_STATUS_IGNORE);
    MPI_File_close(&file);
}

/* Two ranks. */
static void version_four(void)
{
#if MPI_VERSION >= 4
    MPI_Request requests[2];
    MPI_Sendrecv_c(out, 1, MPI_INT, !rank, 1, in, 9, MPI_INT, !rank, 1, WORLD, MPI_STATUS_IGNORE);
    MPI_Isendrecv(out, 2, MPI_INT, !rank, 2, in, 2, MPI_INT, !rank, 2, WORLD, requests);
    MPI_Wait(requests, MPI_STATUS_IGNORE);
    MPI_Allgatherv_c(out, rank + 1, MPI_INT, in, (MPI_Count[]){1, 2}, (MPI_Aint[]){0, 8}, MPI_INT,
                     WORLD);
    MPI_Allreduce_init(out, in, 4, MPI_INT, MPI_SUM, WORLD, MPI_INFO_NULL, &requests[0]);
    if (rank == 0)
        MPI_Psend_init(out, 3, 2, MPI_INT, 1, 6, WORLD, MPI_INFO_NULL, &requests[1]);
    else
        MPI_Precv_init(in + 100, 3, 2, MPI_INT, 0, 6, WORLD, MPI_INFO_NULL, &requests[1]);
    for (int step = 0; step < 2; step++) {
        MPI_Startall(2, requests);
        if (rank == 0)
            MPI_Pready_range(0, 2, requests[1]);
        MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    }
    MPI_Request_free(&requests[0]);
    MPI_Request_free(&requests[1]);

    /* These pair up as they were made, although the sender starts the second first. */
    for (int index = 0; index < 2; index++) {
        if (rank == 0)
            MPI_Psend_init(out, 1, 1 + index, MPI_INT, 1, 7, WORLD, MPI_INFO_NULL,
                           &requests[index]);
        else
            MPI_Precv_init(in + 8L * index, 1, 1 + index, MPI_INT, 0, 7, WORLD, MPI_INFO_NULL,
                           &requests[index]);
    }
    for (int index = 0; index < 2; index++) {
        MPI_Start(&requests[rank ? index : !index]);
        if (rank == 0)
            MPI_Pready(0, requests[!index]);
    }
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    MPI_Request_free(&requests[0]);
    MPI_Request_free(&requests[1]);
#endif
}

/* Two ranks. Requests and collectives that end badly must not disturb the matching of later ones.
 */
static void mishaps(void)
{
    MPI_Request request;
    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
    MPI_Irecv(in, 9, MPI_INT, !rank, 1, WORLD, &request);
    MPI_Cancel(&request);
    MPI_Request_free(&request);
    MPI_Barrier(WORLD);
    MPI_Sendrecv(out, 1, MPI_INT, !rank, 1, in, 9, MPI_INT, !rank, 1, WORLD, MPI_STATUS_IGNORE);

    MPI_Recv_init(in, 1, MPI_INT, !rank, 2, WORLD, &request);
    MPI_Start(&request);
    MPI_Send(out, 2, MPI_INT, !rank, 2, WORLD);
    EXPECT(MPI_Wait(&request, MPI_STATUS_IGNORE) != MPI_SUCCESS);

    /* Open MPI ends both in the first wait. */
    MPI_Request pair[2];
    MPI_Irecv(in, 1, MPI_INT, !rank, 3, WORLD, &pair[0]);
    MPI_Irecv(in + 8, 1, MPI_INT, !rank, 3, WORLD, &pair[1]);
    MPI_Send(out, 2, MPI_INT, !rank, 3, WORLD);
    MPI_Send(out, 2, MPI_INT, !rank, 3, WORLD);
    MPI_Sendrecv(out, 1, MPI_INT, !rank, 3, in + 16, 1, MPI_INT, !rank, 3, WORLD,
                 MPI_STATUS_IGNORE);
    for (int index; pair[0] != MPI_REQUEST_NULL || pair[1] != MPI_REQUEST_NULL;)
        EXPECT(MPI_Waitany(2, pair, &index, MPI_STATUS_IGNORE) != MPI_SUCCESS);

    EXPECT((MPI_Bcast(in, 2 - rank, MPI_INT, 0, WORLD) != MPI_SUCCESS) == rank);
    MPI_Allreduce(out, in, 1, MPI_INT, MPI_SUM, WORLD);
}

/* Two ranks. Rank 1 only polls while 64 MB arrive. */
static void large_poll(void)
{
    static char data[64 << 20];
    MPI_Request request;
    int flag = 0;
    if (rank == 1)
        MPI_Irecv(data, sizeof data, MPI_BYTE, 0, 0, WORLD, &request);
    MPI_Barrier(WORLD);
    if (rank == 0) {
        usleep(1000);
        MPI_Send(data, sizeof data, MPI_BYTE, 1, 0, WORLD);
    }
    while (rank == 1 && !flag)
        MPI_Test(&request, &flag, MPI_STATUS_IGNORE);
}

/* One rank. Polls from two places by turns, a million times each. */
static void polls(void)
{
    MPI_Request request;
    int flag;
    MPI_Irecv(in, 1, MPI_INT, 0, 1, WORLD, &request);
    for (int step = 0; step < 1000000; step++) {
        MPI_Test(&request, &flag, MPI_STATUS_IGNORE);
        MPI_Iprobe(0, 2, WORLD, &flag, MPI_STATUS_IGNORE);
    }
    MPI_Send(out, 1, MPI_INT, 0, 1, WORLD);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {
        {"persistent", persistent}, {"probes", probes},
        {"neighbours", neighbours}, {"windows", windows},
        {"files", files},           {"version_four", version_four},
        {"polls", polls},           {"mishaps", mishaps},
        {"large_poll", large_poll}, {0},
    };
    return run_scenario(scenarios, argc, argv);
}
