/* Correct programs that together make every recorded call. */
#include "tests/programs/scenario.h"

#include <pthread.h>

static int out[4096], in[4096];

/* Two ranks. A message's tag is its number of ints. */
static void blocking(void)
{
    static char buffer[4096];
    MPI_Status status;
    MPI_Request request;
    int count, is_there = 0;
    void *detached;
    if (rank == 0) {
        MPI_Send(out, 1, MPI_INT, 1, 1, WORLD); /* the first send */
        MPI_Ssend(out, 2, MPI_INT, 1, 2, WORLD);
        MPI_Buffer_attach(buffer, sizeof buffer);
        MPI_Bsend(out, 3, MPI_INT, 1, 3, WORLD);
        MPI_Buffer_detach(&detached, &count);
        MPI_Barrier(WORLD);
        MPI_Rsend(out, 4, MPI_INT, 1, 4, WORLD);
        MPI_Send(out, 9, MPI_INT, MPI_PROC_NULL, 9, WORLD);
    } else {
        MPI_Recv(in, 100, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, &status);
        MPI_Get_count(&status, MPI_INT, &count);
        EXPECT(status.MPI_SOURCE == 0 && status.MPI_TAG == 1 && count == 1);
        MPI_Probe(MPI_ANY_SOURCE, 2, WORLD, MPI_STATUS_IGNORE);
        MPI_Recv(in, 100, MPI_INT, 0, 2, WORLD, MPI_STATUS_IGNORE);
        while (!is_there)
            MPI_Iprobe(0, 3, WORLD, &is_there, MPI_STATUS_IGNORE);
        MPI_Recv(in, 3, MPI_INT, 0, 3, WORLD, MPI_STATUS_IGNORE);
        MPI_Irecv(in, 100, MPI_INT, 0, 4, WORLD, &request);
        MPI_Barrier(WORLD);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        MPI_Recv(in, 9, MPI_INT, MPI_PROC_NULL, MPI_ANY_TAG, WORLD, MPI_STATUS_IGNORE);
    }
    MPI_Sendrecv(out, 5, MPI_INT, !rank, 5, in, 50, MPI_INT, MPI_ANY_SOURCE, 5, WORLD,
                 MPI_STATUS_IGNORE);
    MPI_Sendrecv_replace(in, 6, MPI_INT, !rank, 6, !rank, 6, WORLD, MPI_STATUS_IGNORE);
}

static void complete_pair(int way, MPI_Request requests[2])
{
    int done = 0, index, indices[2], flag = 0;
    MPI_Status statuses[2];
    while (requests[0] != MPI_REQUEST_NULL || requests[1] != MPI_REQUEST_NULL) {
        MPI_Request *open = &requests[requests[0] == MPI_REQUEST_NULL];
        if (way == 0)
            MPI_Wait(open, statuses);
        else if (way == 1)
            MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
        else if (way == 2)
            MPI_Waitany(2, requests, &index, MPI_STATUS_IGNORE);
        else if (way == 3)
            MPI_Waitsome(2, requests, &done, indices, MPI_STATUSES_IGNORE);
        else if (way == 4)
            MPI_Test(open, &flag, MPI_STATUS_IGNORE);
        else if (way == 5)
            MPI_Testall(2, requests, &flag, statuses);
        else if (way == 6)
            MPI_Testany(2, requests, &index, &flag, statuses);
        else
            MPI_Testsome(2, requests, &done, indices, statuses);
    }
}

/* Two ranks. Each of the eight ways completes a wildcard receive and a synchronous send. */
static void nonblocking(void)
{
    static char buffer[4096];
    MPI_Request requests[4];
    int flag;
    for (int way = 0; way < 8; way++) {
        MPI_Irecv(in, 100, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, &requests[0]);
        MPI_Issend(out, way + 1, MPI_INT, !rank, way + 1, WORLD, &requests[1]);
        complete_pair(way, requests);
    }
    MPI_Irecv(in, 1, MPI_INT, !rank, 99, WORLD, &requests[0]);
    MPI_Request_get_status(requests[0], &flag, MPI_STATUS_IGNORE);
    MPI_Cancel(&requests[0]);
    MPI_Wait(&requests[0], MPI_STATUS_IGNORE);

    MPI_Buffer_attach(buffer, sizeof buffer);
    MPI_Irecv(in, 20, MPI_INT, !rank, 20, WORLD, &requests[0]);
    MPI_Irecv(in + 20, 21, MPI_INT, !rank, 21, WORLD, &requests[1]);
    MPI_Barrier(WORLD);
    MPI_Irsend(out, 20, MPI_INT, !rank, 20, WORLD, &requests[2]);
    MPI_Ibsend(out, 21, MPI_INT, !rank, 21, WORLD, &requests[3]);
    MPI_Waitall(4, requests, MPI_STATUSES_IGNORE);
    MPI_Isend(out, 4000, MPI_INT, !rank, 4000, WORLD, &requests[0]);
    MPI_Request_free(&requests[0]);
    MPI_Recv(in, 4000, MPI_INT, !rank, 4000, WORLD, MPI_STATUS_IGNORE);
    MPI_Barrier(WORLD);
}

/* Three ranks, and the root is 1. What MPI ignores on a rank is nonsense there. */
static void collectives(void)
{
    MPI_Datatype nonsense = (MPI_Datatype)8, types[] = {MPI_INT, MPI_INT, MPI_INT};
    int counts[] = {1, 2, 3}, starts[] = {0, 8, 16}, own[] = {rank + 1, rank + 1, rank + 1};
    int is_root = rank == 1, *root_counts = is_root ? counts : (int *)8;
    MPI_Datatype root_int = is_root ? MPI_INT : nonsense, leaf_int = is_root ? nonsense : MPI_INT;
    MPI_Barrier(WORLD);
    MPI_Bcast(in, 2, MPI_INT, 1, WORLD);
    MPI_Reduce(out, in, 2, MPI_INT, MPI_MAX, 1, WORLD);
    MPI_Allreduce(MPI_IN_PLACE, in, 2, MPI_INT, MPI_SUM, WORLD);
    MPI_Scan(out, in, 2, MPI_INT, MPI_PROD, WORLD);
    MPI_Exscan(out, in, 2, MPI_INT, MPI_BXOR, WORLD);
    MPI_Reduce_scatter(out, in, counts, MPI_INT, MPI_MIN, WORLD);
    MPI_Reduce_scatter_block(out, in, 2, MPI_INT, MPI_SUM, WORLD);
    MPI_Gather(is_root ? MPI_IN_PLACE : out, 2, leaf_int, in, 2, root_int, 1, WORLD);
    MPI_Gatherv(is_root ? MPI_IN_PLACE : out, rank + 1, leaf_int, in, root_counts, starts, root_int,
                1, WORLD);
    MPI_Scatter(out, 2, root_int, is_root ? MPI_IN_PLACE : in, 2, leaf_int, 1, WORLD);
    MPI_Scatterv(out, root_counts, starts, root_int, in, rank + 1, MPI_INT, 1, WORLD);
    MPI_Allgather(MPI_IN_PLACE, 7, nonsense, in, 2, MPI_INT, WORLD);
    MPI_Allgatherv(MPI_IN_PLACE, 7, nonsense, in, counts, starts, MPI_INT, WORLD);
    MPI_Alltoall(MPI_IN_PLACE, 7, nonsense, in, 2, MPI_INT, WORLD);
    MPI_Alltoallv(out, counts, starts, MPI_INT, in, own, starts, MPI_INT, WORLD);
    MPI_Alltoallw(out, counts, starts, types, in, own, (int[]){0, 16, 32}, types, WORLD);
}

/* Each rank sends its world rank on, with its receiver's world rank in the tag. */
static void use_and_free(MPI_Comm comm)
{
    if (comm == MPI_COMM_NULL)
        return;
    int own, size, is_inter, world_ranks[4];
    MPI_Comm_rank(comm, &own);
    MPI_Comm_size(comm, &size);
    MPI_Comm_test_inter(comm, &is_inter);
    MPI_Allgather(&rank, 1, MPI_INT, world_ranks, 1, MPI_INT, comm);
    int next = is_inter ? own : (own + 1) % size;
    MPI_Sendrecv(out, rank + 1, MPI_INT, next, world_ranks[next], in, 4, MPI_INT, MPI_ANY_SOURCE,
                 rank, comm, MPI_STATUS_IGNORE);
    MPI_Comm_free(&comm);
}

/* Four ranks. */
static void communicators(void)
{
    MPI_Comm made, other, half, grid, inter;
    MPI_Group world, some;
    MPI_Request requests[2];
    int next = (rank + 1) % 4, last = (rank + 3) % 4;
    MPI_Comm_group(WORLD, &world);
    MPI_Group_incl(world, 3, (int[]){3, 0, 2}, &some);

    MPI_Comm_dup(WORLD, &made);
    use_and_free(made);
    MPI_Comm_dup_with_info(WORLD, MPI_INFO_NULL, &made);
    use_and_free(made);
    MPI_Comm_idup(WORLD, &made, &requests[0]);
    MPI_Comm_idup(WORLD, &other, &requests[1]);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    use_and_free(other);
    use_and_free(made);
    MPI_Comm_split_type(WORLD, MPI_COMM_TYPE_SHARED, -rank, MPI_INFO_NULL, &made);
    use_and_free(made);
    MPI_Comm_create(WORLD, some, &made);
    use_and_free(made);
    for (int repeat = 0; rank != 1 && repeat < 2; repeat++) {
        MPI_Comm_create_group(WORLD, some, 0, &made);
        use_and_free(made);
    }
    MPI_Cart_create(WORLD, 2, (int[]){2, 2}, (int[]){1, 1}, 1, &grid);
    MPI_Cart_sub(grid, (int[]){1, 0}, &made);
    use_and_free(made);
    use_and_free(grid);
    MPI_Graph_create(WORLD, 2, (int[]){1, 2}, (int[]){1, 0}, 0, &made);
    use_and_free(made);
    MPI_Dist_graph_create(WORLD, 1, &rank, (int[]){1}, &next, (int[]){1}, MPI_INFO_NULL, 0, &made);
    use_and_free(made);
    MPI_Dist_graph_create_adjacent(WORLD, 1, &last, (int[]){1}, 1, &next, (int[]){1}, MPI_INFO_NULL,
                                   0, &made);
    use_and_free(made);

    MPI_Comm_split(WORLD, rank % 2, -rank, &half);
    MPI_Intercomm_create(half, 0, WORLD, rank % 2 ? 2 : 3, 5, &inter);
    MPI_Intercomm_merge(inter, rank % 2, &made);
    use_and_free(made);
    MPI_Comm_dup(inter, &made);
    use_and_free(made);
    MPI_Comm_split(inter, rank / 2, 0, &made);
    use_and_free(made);
    use_and_free(inter);
    use_and_free(half);
    MPI_Comm_dup(MPI_COMM_SELF, &made);
    use_and_free(made);
    PMPI_Comm_split(WORLD, 0, -rank, &made);
    use_and_free(made);
}

/* One rank. MPI hands out the same handle for each of these types. */
static void datatypes(void)
{
    for (int count = 1; count <= 3; count++) {
        MPI_Datatype type;
        MPI_Type_vector(count, 1, 2, MPI_INT, &type);
        MPI_Type_commit(&type);
        MPI_Sendrecv(out, 2, type, 0, count, in, 2, type, 0, count, WORLD, MPI_STATUS_IGNORE);
        MPI_Type_free(&type);
    }
}

/* One rank. The one wait's list is longer than a block. */
static void many_requests(void)
{
    enum {
        COUNT = 50000
    };
    static MPI_Request requests[COUNT];
    static char room[COUNT][2];
    for (int index = 0; index < COUNT; index++) {
        MPI_Irecv(room[index], 2, MPI_BYTE, MPI_ANY_SOURCE, index, WORLD, &requests[index]);
        MPI_Send(out, 1, MPI_BYTE, 0, index, WORLD);
    }
    MPI_Waitall(COUNT, requests, MPI_STATUSES_IGNORE);

    /* These times take more bytes than their tokens, and so fill their column first. */
    MPI_Request none = MPI_REQUEST_NULL;
    for (int count = 0; count < 100000; count++) {
        for (double end_s = MPI_Wtime() + 1.3e-6; MPI_Wtime() < end_s;)
            continue;
        MPI_Wait(&none, MPI_STATUS_IGNORE);
    }
}

static void *exchange_and_complete(void *handed_over)
{
    MPI_Request *request = handed_over;
    static _Atomic int next_tag = 100;
    int tag = next_tag++, value;
    for (int step = 0; step < 500; step++) {
        MPI_Request own;
        MPI_Irecv(&value, 1, MPI_INT, rank, tag, WORLD, &own);
        MPI_Send(&tag, 1, MPI_INT, rank, tag, WORLD);
        MPI_Wait(&own, MPI_STATUS_IGNORE);
    }
    MPI_Wait(request, MPI_STATUS_IGNORE);
    return NULL;
}

/* Two ranks. Ten rounds of three threads, each of which completes a receive of the main thread. */
static void threads(void)
{
    for (int round = 0; round < 10; round++) {
        pthread_t workers[3];
        MPI_Request requests[3];
        for (int index = 0; index < 3; index++) {
            MPI_Irecv(&in[index], 1, MPI_INT, !rank, index, WORLD, &requests[index]);
            MPI_Send(out, 1, MPI_INT, !rank, index, WORLD);
            pthread_create(&workers[index], NULL, exchange_and_complete, &requests[index]);
        }
        for (int index = 0; index < 3; index++)
            pthread_join(workers[index], NULL);
    }
}

/* Two ranks. Rank 1 keeps rank 0 waiting, and rank 0 prints how long by MPI's own clock. */
static void timed(void)
{
    MPI_Barrier(WORLD);
    double start_s = MPI_Wtime();
    while (rank == 1 && MPI_Wtime() < start_s + 0.2)
        continue;
    MPI_Allreduce(out, in, 1, MPI_INT, MPI_SUM, WORLD);
    if (rank == 0)
        printf("%.9f\n", MPI_Wtime() - start_s);
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {
        {"blocking", blocking},
        {"nonblocking", nonblocking},
        {"collectives", collectives},
        {"communicators", communicators},
        {"datatypes", datatypes},
        {"many_requests", many_requests},
        {"threads", threads, MPI_THREAD_MULTIPLE},
        {"timed", timed},
        {0},
    };
    return run_scenario(scenarios, argc, argv);
}
