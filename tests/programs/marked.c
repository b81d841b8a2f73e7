/* Programs that use ranktape.h and MPI_Pcontrol(), or that outgrow their file. */
#include "tests/programs/scenario.h"
#include "tracer/api/ranktape.h"

#include <math.h>
#include <signal.h>
#include <unistd.h>

static int value, values[8];

static void regions(void)
{
    for (int step = 0; step < 3; step++) {
        ranktape_begin("step");
        ranktape_begin("=solve, \"inner\"");
        usleep(20000);
        ranktape_end("=solve, \"inner\"");
        MPI_Barrier(WORLD);
        ranktape_value("residual", 0.1 / (1 << step));
        ranktape_end("step");
    }
    ranktape_value("lost", NAN);
    ranktape_end("never begun");
}

static void pass(int tag, int count)
{
    if (rank == 0)
        MPI_Send(values, count, MPI_INT, 1, tag, WORLD);
    else
        MPI_Recv(values, 8, MPI_INT, MPI_ANY_SOURCE, tag, WORLD, MPI_STATUS_IGNORE);
}

/* Two ranks, whose pauses differ. Only the messages of 4 and 16 bytes have both ends in sight. */
static void pauses(void)
{
    MPI_Request request;
    pass(0, 1);
    MPI_Irecv(&value, 1, MPI_INT, 1 - rank, 1, WORLD, &request);
    MPI_Pcontrol(0);
    ranktape_begin("hidden");
    ranktape_value("hidden", 1);
    for (int step = 0; step < 500000; step++) {
        pass(0, 2);
        MPI_Barrier(WORLD);
    }
    ranktape_end("hidden");
    MPI_Send(values, 1, MPI_INT, 1 - rank, 1, WORLD);
    usleep(300000);
    if (rank == 1)
        MPI_Pcontrol(1);
    pass(0, 3);
    MPI_Barrier(WORLD);
    ranktape_resume();
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    pass(0, 4);
    MPI_Allreduce(&rank, &value, 1, MPI_INT, MPI_SUM, WORLD);
    ranktape_pause();
}

/* Two ranks. Each of 600,000 steps sends 4, 8 and 12 bytes: plainly, through a request made at the
 * start, and through one made anew now and then. */
static void outgrows(void)
{
    MPI_Request requests[4] = {0};
    MPI_Comm reversed;
    int flag;
    MPI_Comm_split(WORLD, 0, -rank, &reversed);
    MPI_Send_init(values, 2, MPI_INT, rank, 1, reversed, &requests[0]);
    MPI_Recv_init(values + 2, 2, MPI_INT, rank, 1, reversed, &requests[1]);
    for (int step = 0; step < 600000; step++) {
        if (step % 1000 == 0) {
            for (int index = 2; step && index < 4; index++)
                MPI_Request_free(&requests[index]);
            MPI_Send_init(values, 3, MPI_INT, 1 - rank, 2, WORLD, &requests[2]);
            MPI_Recv_init(values + 4, 3, MPI_INT, 1 - rank, 2, WORLD, &requests[3]);
        }
        MPI_Startall(4, requests);
        MPI_Sendrecv_replace(&value, 1, MPI_INT, 1 - rank, 0, 1 - rank, 0, WORLD,
                             MPI_STATUS_IGNORE);
        MPI_Waitall(4, requests, MPI_STATUSES_IGNORE);
        for (int poll = 0; poll < 3; poll++)
            MPI_Iprobe(0, 9, WORLD, &flag, MPI_STATUS_IGNORE);
    }
    usleep(rank ? 300000 : 0);
    MPI_Barrier(WORLD);
    for (int step = 0; step < 200000; step++)
        MPI_Barrier(MPI_COMM_SELF);
}

static void outgrows_and_dies(void)
{
    outgrows();
    MPI_Allreduce(&rank, &value, 1, MPI_INT, MPI_SUM, WORLD);
    usleep(100000);
    raise(SIGKILL);
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {
        {"regions", regions},
        {"pauses", pauses},
        {"outgrows", outgrows},
        {"outgrows_and_dies", outgrows_and_dies},
        {0},
    };
    ranktape_begin("before MPI");
    ranktape_begin("main");
    ranktape_end("before MPI");
    int status = run_scenario(scenarios, argc, argv);
    ranktape_end("main");
    return status;
}
