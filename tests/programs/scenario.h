/* A test program is a list of scenarios, of which its first argument picks one. */
#pragma once

#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define WORLD MPI_COMM_WORLD

#define EXPECT(condition)                                                                          \
    do {                                                                                           \
        if (!(condition)) {                                                                        \
            fprintf(stderr, "%s:%d: expected %s\n", __FILE__, __LINE__, #condition);               \
            exit(1);                                                                               \
        }                                                                                          \
    } while (0)

struct scenario {
    const char *name;
    void (*run)(void);
    int thread_level;
};

static int rank, ranks;

static int run_scenario(const struct scenario *scenario, int argc, char **argv)
{
    while (scenario->name && (argc < 2 || strcmp(scenario->name, argv[1]) != 0))
        scenario++;
    EXPECT(scenario->name);
    int provided;
    if (scenario->thread_level)
        MPI_Init_thread(&argc, &argv, scenario->thread_level, &provided);
    else
        MPI_Init(&argc, &argv);
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm_size(WORLD, &ranks);
    scenario->run();
    MPI_Finalize();
    return 0;
}
