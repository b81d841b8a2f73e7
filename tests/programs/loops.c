/* Loops that time themselves, each for many of the kernel's ticks. A rank prints its seconds. */
#include <mpi.h>
#include <stdio.h>
#include <time.h>

enum {
    LENGTH = 2000,
    STEPS = 4,
};

static double left[LENGTH], right[LENGTH], sum_s, quotient_s, waited_s;

static double now_s(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

__attribute__((noinline)) static double sum(int length, const double *values)
{
    double total = 0;
    for (int at = 0; at < length; at++)
        total += values[at] * values[at];
    return total;
}

__attribute__((noinline)) static void quotient(int length, double *values)
{
    for (int at = 1; at < length; at++)
        values[at] = 1 / (1 + values[at - 1]);
}

int main(int argc, char **argv)
{
    int rank, length = LENGTH + 1 - argc;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (int step = argc; step <= STEPS; step++) {
        double start_s = now_s(CLOCK_THREAD_CPUTIME_ID);
        for (int round = 0; round < 120000; round++)
            left[round % 2] = 1 / (1 + sum(length, left));
        double middle_s = now_s(CLOCK_THREAD_CPUTIME_ID);
        for (int round = 0; round < 15000 * rank; round++)
            quotient(length, right);
        sum_s += middle_s - start_s;
        quotient_s += now_s(CLOCK_THREAD_CPUTIME_ID) - middle_s;
        waited_s -= now_s(CLOCK_MONOTONIC);
        MPI_Barrier(MPI_COMM_WORLD);
        waited_s += now_s(CLOCK_MONOTONIC);
    }
    printf("%d %f %f %f\n", rank, sum_s, quotient_s, waited_s);
    return MPI_Finalize();
}
