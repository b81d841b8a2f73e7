/* The loops that counting slows most: each does next to nothing. */
#include <mpi.h>
#include <stdio.h>
#include <string.h>

static const long all_trips = 400000000;

__attribute__((noinline)) static void nest(long entries, long trips)
{
    for (long entry = 0; entry < entries; entry++) {
        for (long trip = 0; trip < trips; trip++)
            __asm__ volatile("" : : "r"(trip));
    }
}

__attribute__((noinline)) static void do_nothing(void)
{
    __asm__ volatile("");
}

__attribute__((noinline)) static void call_often(long trips)
{
    for (long trip = 0; trip < trips; trip++)
        do_nothing();
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    const char *shape = argc > 1 ? argv[1] : "tight";
    long trips = strcmp(shape, "short") == 0 ? 2 : strcmp(shape, "medium") == 0 ? 64 : all_trips;
    double start_s = MPI_Wtime();
    if (strcmp(shape, "calling") == 0)
        call_often(all_trips / 4);
    else
        nest(all_trips / trips, trips);
    printf("Loop time of %f\n", MPI_Wtime() - start_s);
    return MPI_Finalize();
}
