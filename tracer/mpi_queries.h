/* The functions that the tracer itself asks of MPI. They are looked up in the program's library,
 * because MPICH, Intel MPI and MVAPICH share one binary interface, but not one name to link to. */
#pragma once

#include "tracer/backend.h"

#include <mpi.h>

/* clang-format off */
#define FOR_EACH_QUERY(X)                                                                          \
    X(Cartdim_get) X(Comm_create_keyval) X(Comm_get_attr) X(Comm_get_parent) X(Comm_group)         \
    X(Comm_rank) X(Comm_remote_group) X(Comm_remote_size) X(Comm_set_attr) X(Comm_size)            \
    X(Comm_test_inter) X(Dist_graph_neighbors_count) X(Get_library_version) X(Get_version)         \
    X(Graph_neighbors_count) X(Group_free) X(Group_translate_ranks) X(Info_create) X(Info_dup)     \
    X(Info_free) X(Info_get) X(Info_set) X(Query_thread) X(Topo_test) X(Type_size_x)
/* clang-format on */

#define QUERY_FIELD(name) __typeof__ (&PMPI_##name)(name);
extern struct mpi_queries {
    FOR_EACH_QUERY(QUERY_FIELD)
} pmpi;

/* False if the library lacks one. */
bool queries_bind(void *library, symbol_finder find);
