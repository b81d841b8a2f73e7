/* Faults for trace-check. A comment names the problems that a line is to be reported for, each as
 * its kind and the rank. */
#include "tests/programs/scenario.h"

#include <pthread.h>
#include <unistd.h>

#define NO_STATUS MPI_STATUS_IGNORE

static int data[1 << 19], more[16];

static MPI_Comm split(int color)
{
    MPI_Comm part;
    MPI_Comm_split(WORLD, color, rank, &part);
    return part;
}

/* For 3 ranks. Without data, no MPI minds a wrong root or call. */
static void disagree(void)
{
    MPI_Comm own = split(0);
    MPI_Comm_set_errhandler(own, MPI_ERRORS_RETURN);
    MPI_Op op = rank == 1 ? MPI_MAX : MPI_SUM;
    MPI_Allreduce(data, more, 1, MPI_INT, op, own); /* faults: collective_mismatch 1 */
    MPI_Bcast(data, 0, MPI_INT, rank == 2, own);    /* faults: collective_mismatch 2 */
    MPI_Bcast(data, rank ? 2 : 1, MPI_INT, 0, own); /* faults: collective_mismatch 0 */
    MPI_Gather(data, 1, MPI_INT, more, 1, MPI_INT, 1, own);
    const int n[] = {1, 1, 2}, at[] = {0, 1, 2};
    MPI_Gatherv(data, 1, MPI_INT, more, n, at, MPI_INT, 0, own); /* faults: collective_mismatch 0 */
    if (rank == 1)
        MPI_Reduce(data, more, 0, MPI_INT, MPI_SUM, 0, own); /* faults: collective_mismatch 1 */
    else
        MPI_Bcast(data, 0, MPI_INT, 0, own);
    MPI_Comm_free(&own);
}

static void disagree_across(void)
{
    MPI_Comm both;
    MPI_Intercomm_create(MPI_COMM_SELF, 0, WORLD, !rank, 0, &both);
    MPI_Op op = rank ? MPI_MAX : MPI_SUM;
    MPI_Allreduce(data, more, 1, MPI_INT, op, both); /* across: collective_mismatch 1 */
    MPI_Comm_free(&both);
}

static void leak(void)
{
    MPI_Datatype kept, freed;
    MPI_Comm copy;
    MPI_Win window;
    MPI_Request request;
    MPI_Type_contiguous(2, MPI_INT, &freed);
    MPI_Type_vector(2, 1, 2, freed, &kept); /* faults: leaked_datatype 0 */
    MPI_Type_free(&freed);
    MPI_Comm_dup(WORLD, &copy);                             /* faults: leaked_communicator 0 */
    MPI_Send_init(data, 1, MPI_INT, 0, 0, WORLD, &request); /* faults: leaked_request 0 */
    MPI_Irecv(more, 1, MPI_INT, 0, 99, WORLD, &request);    /* faults: leaked_request 0 */
    /* MPICH ends a job that leaves a window. */
    MPI_Win_create(data, 4, 1, MPI_INFO_NULL, WORLD, &window); /* openmpi: leaked_window 0 */
#ifndef OPEN_MPI
    MPI_Win_free(&window);
#endif
}

static void *probe(void *unused)
{
    MPI_Iprobe(0, 0, WORLD, more, NO_STATUS); /* faults: thread_level 0 */
    return unused;
}

static void faults(void)
{
    pthread_t thread;
    pthread_create(&thread, NULL, probe, NULL);
    pthread_join(thread, NULL);
    disagree();
    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
    if (rank == 0) {
        MPI_Send(data, 1, MPI_INT, 1, 1, WORLD); /* faults: hidden_deadlock 0 */
        MPI_Recv(data, 1, MPI_INT, 1, 1, WORLD, NO_STATUS);
        MPI_Send(data, 4, MPI_INT, 2, 2, WORLD);
        MPI_Send(data, 1, MPI_INT, 2, 3, WORLD); /* faults: unreceived_message 0 */
    } else if (rank == 1) {
        MPI_Send(data, 1, MPI_INT, 0, 1, WORLD); /* faults: hidden_deadlock 1 */
        MPI_Recv(data, 1, MPI_INT, 0, 1, WORLD, NO_STATUS);
        for (int count = 0; count < 5; count++)
            MPI_Send(data, 1, MPI_INT, 7, 0, WORLD); /* faults: failed_call 1 */
    } else {
        MPI_Request request;
        MPI_Irecv(data, 3, MPI_INT, 0, 2, WORLD, &request); /* faults: truncated_message 2 */
        MPI_Waitall(1, &request, MPI_STATUSES_IGNORE);
    }
    leak();
}

static int copy_private_communicator(MPI_Comm old, int key, void *extra, void *in, void *out,
                                     int *is_copied)
{
    (void)old, (void)key, (void)extra, (void)in, (void)out;
    MPI_Comm private;
    *is_copied = 0;
    MPI_Comm_dup(MPI_COMM_SELF, &private);
    return MPI_Comm_free(&private);
}

/* If the two copies were taken for one, their roots would disagree. */
static void copy_twice(void)
{
    MPI_Comm parent = split(0), copies[2];
    MPI_Request requests[2];
    int key;
    MPI_Comm_create_keyval(copy_private_communicator, MPI_COMM_NULL_DELETE_FN, &key, NULL);
    MPI_Comm_set_attr(parent, key, NULL);
    MPI_Comm_dup(parent, &copies[0]);
    MPI_Comm_dup(parent, &copies[1]);
    for (int turn = 0; turn < 2; turn++) {
        int root = (turn + rank) % 2;
        MPI_Ibcast(&more[root], 1, MPI_INT, root, copies[root], &requests[turn]);
    }
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
}

/* Optimised, it ends in a jump. */
#ifndef __clang__
__attribute__((optimize("O2")))
#endif
static int
wait_at_the_end(MPI_Comm self, int key, void *request, void *extra)
{
    (void)self, (void)key, (void)extra;
    return MPI_Wait(request, NO_STATUS);
}

static void cleans_up(void)
{
    static MPI_Request request;
    int key;
    MPI_Ibarrier(WORLD, &request);
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, wait_at_the_end, &key, NULL);
    MPI_Comm_set_attr(MPI_COMM_SELF, key, &request);
}

/* All of it is allowed. */
static void sound(void)
{
    int next = (rank + 1) % ranks, last = (rank + ranks - 1) % ranks, size_bytes;
    void *buffer;
    MPI_Request requests[2];
    MPI_Buffer_attach(data, 1000);
    MPI_Bsend(more, 1, MPI_INT, next, 0, WORLD);
    MPI_Recv(more, 2, MPI_INT, MPI_ANY_SOURCE, 0, WORLD, NO_STATUS);
    MPI_Buffer_detach(&buffer, &size_bytes);
    MPI_Sendrecv(data, 1, MPI_INT, next, 1, more, 1, MPI_INT, last, 1, WORLD, NO_STATUS);
    MPI_Isend(data, 1, MPI_INT, next, 2, WORLD, requests);
    MPI_Request_free(requests);
    MPI_Recv(more, 1, MPI_INT, last, 2, WORLD, NO_STATUS);
    MPI_Irecv(more, 1, MPI_INT, last, 3, WORLD, requests);
    MPI_Cancel(requests);
    MPI_Wait(requests, NO_STATUS);
    MPI_Send_init(data, 1, MPI_INT, next, 4, WORLD, &requests[0]);
    MPI_Recv_init(more, 1, MPI_INT, last, 4, WORLD, &requests[1]);
    MPI_Startall(2, requests);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    MPI_Request_free(&requests[0]);
    MPI_Request_free(&requests[1]);
#if MPI_VERSION >= 4
    MPI_Isendrecv(data, 1, MPI_INT, next, 6, more, 1, MPI_INT, MPI_ANY_SOURCE, 6, WORLD, requests);
    MPI_Wait(requests, NO_STATUS);
#endif
    MPI_Gather(rank ? more : MPI_IN_PLACE, 4, MPI_BYTE, data, 1, MPI_INT, 0, WORLD);

    MPI_Comm half = split(rank > 0), both, none = split(MPI_UNDEFINED);
    EXPECT(none == MPI_COMM_NULL);
    MPI_Intercomm_create(half, 0, WORLD, !rank, 5, &both);
    MPI_Bcast(data, 1, MPI_INT, rank == 2 ? MPI_ROOT : rank ? MPI_PROC_NULL : 1, both);
    MPI_Allgather(more, rank ? 1 : 2, MPI_INT, data, rank ? 2 : 1, MPI_INT, both);
    MPI_Comm_free(&both);
    MPI_Comm_free(&half);
}

static void *receive_from_next(void *pair)
{
    MPI_Recv(more, 1, MPI_INT, 1, 8, *(MPI_Comm *)pair, NO_STATUS); /* hangs: deadlock 6 */
    return NULL;
}

static void *send_after_sleep(void *pair)
{
    sleep(1000);
    MPI_Send(more, 1, MPI_INT, 1, 0, *(MPI_Comm *)pair);
    return NULL;
}

__attribute__((noinline)) static void drain(MPI_Request *request)
{
    int count, index;
    MPI_Status status;
    do
        MPI_Testsome(1, request, &count, &index, &status); /* hangs: possible_deadlock 17 */
    while (count > 0);
}

/* For 19 ranks, in pairs that each hang in their own way. Ranks 12 to 14 are one group. */
static void hangs(void)
{
    MPI_Comm pair = split(rank < 14 ? rank / 2 : (rank - 1) / 2);
    MPI_Request requests[2];
    pthread_t thread;
    int number = 0;
    switch (rank) {
    case 0:
        MPI_Recv(data, 1, MPI_INT, MPI_ANY_SOURCE, 5, pair, NO_STATUS); /* hangs: deadlock 0 */
        break;
    case 1:
        MPI_Send(data, 1 << 19, MPI_INT, 0, 6, pair); /* hangs: deadlock 1 */
        break;
    case 2:
        MPI_Ibarrier(pair, &requests[0]);
        MPI_Irecv(data, 1, MPI_INT, 1, 0, pair, &requests[1]);
        MPI_Waitany(2, requests, &number, NO_STATUS); /* hangs: deadlock 2 */
        break;
    case 3:
        MPI_Probe(0, MPI_ANY_TAG, pair, NO_STATUS); /* hangs: deadlock 3 */
        break;
    case 4:
        MPI_Isend(data, 1 << 19, MPI_INT, 1, 1, pair, &requests[1]);
        MPI_Irecv(data, 1, MPI_INT, 1, 0, pair, requests);
        while (!number)
            MPI_Test(requests, &number, NO_STATUS); /* hangs: deadlock 4 */
        break;
    case 5:
        MPI_Recv(data, 1 << 19, MPI_INT, 0, 1, pair, NO_STATUS);
        MPI_Allreduce(data, more, 1, MPI_INT, MPI_SUM, pair); /* hangs: deadlock 5 */
        break;
    case 6:
        pthread_create(&thread, NULL, receive_from_next, &pair);
        pthread_join(thread, NULL);
        break;
    case 7:
        MPI_Recv_init(data, 1, MPI_INT, 0, 0, pair, &requests[0]);
        MPI_Recv_init(data, 1, MPI_INT, 0, 1, WORLD, &requests[1]);
        MPI_Startall(2, requests);
        MPI_Waitall(2, requests, MPI_STATUSES_IGNORE); /* hangs: deadlock 7 */
        break;
    case 8:
    case 9:
        if (rank == 8)
            pthread_create(&thread, NULL, send_after_sleep, &pair);
        MPI_Recv(data, 1, MPI_INT, rank == 8, 0, pair, NO_STATUS);
        break;
    case 10:
        for (; !number; usleep(10000))
            MPI_Iprobe(1, 0, pair, &number, NO_STATUS); /* hangs: possible_deadlock 10 */
        break;
    case 11:
        MPI_Ssend(data, 1, MPI_INT, 0, 1, pair); /* hangs: possible_deadlock 11 */
        break;
    case 12:
        sleep(1000);
        break;
    case 13:
        /* It needs only its root, which computes. */
        MPI_Bcast(data, 1, MPI_INT, 0, pair);
        break;
    case 14:
        MPI_Recv(data, 1, MPI_INT, 1, 0, pair, NO_STATUS);
        break;
    case 15:
        for (long turn = 0; turn < 1L << 40 && !number; turn++)
            MPI_Iprobe(1, 0, pair, &number, NO_STATUS); /* hangs: possible_deadlock 15 */
        break;
    case 16:
        MPI_Recv(data, 1, MPI_INT, 0, 0, pair, NO_STATUS); /* hangs: possible_deadlock 16 */
        break;
    case 17:
        MPI_Irecv(data, 1, MPI_INT, 1, 0, pair, requests);
        for (long turn = 0; turn < 1L << 40; turn++)
            drain(requests);
        break;
    default:
        MPI_Recv(data, 1, MPI_INT, 0, 0, pair, NO_STATUS); /* hangs: possible_deadlock 18 */
    }
}

static void bad_rank(void)
{
    MPI_Send(data, 1, MPI_INT, 3, 0, WORLD); /* bad_rank: failed_call 0 */
}

static void truncation(void)
{
    MPI_Request request;
    MPI_Irecv(more, 2, MPI_INT, 0, 0, WORLD, &request); /* truncation: truncated_message 0 */
    MPI_Send(data, 3, MPI_INT, 0, 0, WORLD);
    MPI_Wait(&request, NO_STATUS);
}

static void aborts(void)
{
    MPI_Abort(WORLD, 3); /* aborts: abort 0 */
}

static void no_finalize(void)
{
    MPI_Barrier(WORLD); /* no_finalize: missing_finalize 0 */
    exit(0);
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {
        {"faults", faults},
        {"copy_twice", copy_twice},
        {"cleans_up", cleans_up},
        {"across", disagree_across},
        {"sound", sound},
        {"hangs", hangs, MPI_THREAD_MULTIPLE},
        {"bad_rank", bad_rank},
        {"aborts", aborts},
        {"truncation", truncation},
        {"no_finalize", no_finalize},
        {0},
    };
    return run_scenario(scenarios, argc, argv);
}
