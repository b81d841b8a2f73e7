/* A hot loop, with a source line and regions that a page or a workbook could take for code. */
#include "tracer/api/ranktape.h"

#include <mpi.h>
#include <time.h>

enum {
    LENGTH = 1000,
};

static double values[LENGTH];
static volatile double result;

static double quotients(void)
{
    double total = 0;
    for (int at = 0; at < LENGTH; at++)
        total += values[at] / (at + 1); /* </td><script>alert(1)</script> */
    return total;
}

static void work_in(const char *region)
{
    ranktape_begin(region);
    for (clock_t end = clock() + CLOCKS_PER_SEC / 10; clock() < end;) {
        for (int repeat = 0; repeat < 100; repeat++)
            result = quotients();
    }
    ranktape_end(region);
}

int main(int argc, char **argv)
{
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    work_in("=cmd()");
    if (rank)
        work_in("<script>alert(2)</script>");
    MPI_Sendrecv_replace(values, LENGTH, MPI_DOUBLE, 1 - rank, 0, 1 - rank, 0, MPI_COMM_WORLD,
                         MPI_STATUS_IGNORE);
    MPI_Finalize();
    return 0;
}
