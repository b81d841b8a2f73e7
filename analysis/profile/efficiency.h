/* The POP efficiencies. Useful time is that outside MPI and OpenMP's waits, from the first end of
 * MPI_Init to the last start of MPI_Finalize. A thread with no recorded time there is left out. */
#pragma once

#include "analysis/selection.h"
#include "analysis/table/table.h"

struct useful_time {
    int64_t measured_ns; /* without the paused time */
    int64_t paused_ns;   /* the least of any rank */
    double mean_ns;
    int64_t most_ns;
    uint32_t thread_count;
    uint32_t rank_count;
    double mean_outside_mpi_ns; /* of the ranks, each weighted by its threads */
    int64_t most_outside_mpi_ns;
};

struct useful_time useful_time_of(const struct timeline *timeline,
                                  const struct selection *selection);

enum factor {
    PARALLEL_EFFICIENCY,
    LOAD_BALANCE,
    COMMUNICATION_EFFICIENCY,
    SERIALIZATION_EFFICIENCY,
    TRANSFER_EFFICIENCY,

    /* These are known only if a rank has several threads. MPI's are in the order above. */
    FIRST_HYBRID_FACTOR,
    FIRST_OPENMP_FACTOR = 2 * FIRST_HYBRID_FACTOR,
    FACTORS = FIRST_OPENMP_FACTOR + COMMUNICATION_EFFICIENCY + 1,
};

/* clang-format off */
#define FACTOR_COLUMNS                                                                             \
    {"parallel_efficiency", VALUE_RATIO, "the share of the threads' time that is useful"},         \
    {"load_balance", VALUE_RATIO, "the mean useful time over the most"},                           \
    {"communication_efficiency", VALUE_RATIO, "the share that is useful on the busiest thread"},   \
    {"serialization_efficiency", VALUE_RATIO, "the same on an ideal network"},                     \
    {"transfer_efficiency", VALUE_RATIO, "the time on an ideal network over the real time"},       \
    {"mpi_parallel_efficiency", VALUE_RATIO, "the share of the ranks' time outside MPI"},          \
    {"mpi_load_balance", VALUE_RATIO, "the mean time outside MPI over the most"},                  \
    {"mpi_communication_efficiency", VALUE_RATIO, "the share outside MPI on the busiest rank"},    \
    {"mpi_serialization_efficiency", VALUE_RATIO, "the same on an ideal network"},                 \
    {"mpi_transfer_efficiency", VALUE_RATIO, "the time on an ideal network over the real time"},   \
    {"openmp_parallel_efficiency", VALUE_RATIO, "the useful share of the time outside MPI"},       \
    {"openmp_load_balance", VALUE_RATIO, "load balance over MPI's; it may pass 100%"},             \
    {"openmp_communication_efficiency", VALUE_RATIO, "communication efficiency over MPI's"}
/* clang-format on */

extern const struct column factor_columns[FACTORS];

struct efficiencies {
    struct useful_time useful;
    struct value ideal_time; /* on an ideal network */
    struct value factors[FACTORS];
};

MUST_USE bool efficiencies_of(struct efficiencies *pop, const struct timeline *timeline,
                              const struct selection *selection, GError **error);

/* Of useful time. Each is 0 unless every thread that has useful time counted it throughout. */
struct useful_counts {
    double instructions;
    double cycles;
};

struct useful_counts useful_counts_of(const struct timeline *timeline,
                                      const struct selection *selection);
