#include "merger/import/otf2/conventions.h"

#include <glib.h>

const struct attribute_meaning attribute_meanings[] = {
    [ATTRIBUTE_CALLS] = {"ranktape::calls", OTF2_TYPE_UINT64},
    [ATTRIBUTE_SITE] = {"ranktape::site", OTF2_TYPE_CALLING_CONTEXT},
    [ATTRIBUTE_ORDINAL] = {"ranktape::ordinal", OTF2_TYPE_UINT64},
    [ATTRIBUTE_WEIGHT] = {"ranktape::nanoseconds", OTF2_TYPE_UINT64},
    [ATTRIBUTE_SENDER] = {"ranktape::sender", OTF2_TYPE_UINT32},
    [ATTRIBUTE_COMMUNICATOR] = {"ranktape::communicator", OTF2_TYPE_COMM},
    [ATTRIBUTE_TAG] = {"ranktape::tag", OTF2_TYPE_UINT32},
    [ATTRIBUTE_SUMMED_CALL] = {"ranktape::summed_call", OTF2_TYPE_REGION},
    [ATTRIBUTE_SUMMED_RECEIVER] = {"ranktape::summed_receiver", OTF2_TYPE_UINT32},
    [ATTRIBUTE_SUMMED_AMOUNT] = {"ranktape::summed_amount", OTF2_TYPE_INT64},
};

/* A name comes before any that is its start. */
static const struct collective_meaning collectives[] = {
    {"barrier", OTF2_COLLECTIVE_OP_BARRIER, OTF2_REGION_ROLE_BARRIER},
    {"bcast", OTF2_COLLECTIVE_OP_BCAST, OTF2_REGION_ROLE_COLL_ONE2ALL},
    {"gatherv", OTF2_COLLECTIVE_OP_GATHERV, OTF2_REGION_ROLE_COLL_ALL2ONE},
    {"gather", OTF2_COLLECTIVE_OP_GATHER, OTF2_REGION_ROLE_COLL_ALL2ONE},
    {"scatterv", OTF2_COLLECTIVE_OP_SCATTERV, OTF2_REGION_ROLE_COLL_ONE2ALL},
    {"scatter", OTF2_COLLECTIVE_OP_SCATTER, OTF2_REGION_ROLE_COLL_ONE2ALL},
    {"allgatherv", OTF2_COLLECTIVE_OP_ALLGATHERV, OTF2_REGION_ROLE_COLL_ALL2ALL},
    {"allgather", OTF2_COLLECTIVE_OP_ALLGATHER, OTF2_REGION_ROLE_COLL_ALL2ALL},
    {"alltoallv", OTF2_COLLECTIVE_OP_ALLTOALLV, OTF2_REGION_ROLE_COLL_ALL2ALL},
    {"alltoallw", OTF2_COLLECTIVE_OP_ALLTOALLW, OTF2_REGION_ROLE_COLL_ALL2ALL},
    {"alltoall", OTF2_COLLECTIVE_OP_ALLTOALL, OTF2_REGION_ROLE_COLL_ALL2ALL},
    {"allreduce", OTF2_COLLECTIVE_OP_ALLREDUCE, OTF2_REGION_ROLE_COLL_ALL2ALL},
    {"reduce_scatter_block", OTF2_COLLECTIVE_OP_REDUCE_SCATTER_BLOCK,
     OTF2_REGION_ROLE_COLL_ALL2ALL},
    {"reduce_scatter", OTF2_COLLECTIVE_OP_REDUCE_SCATTER, OTF2_REGION_ROLE_COLL_ALL2ALL},
    {"reduce", OTF2_COLLECTIVE_OP_REDUCE, OTF2_REGION_ROLE_COLL_ALL2ONE},
    {"scan", OTF2_COLLECTIVE_OP_SCAN, OTF2_REGION_ROLE_COLL_OTHER},
    {"exscan", OTF2_COLLECTIVE_OP_EXSCAN, OTF2_REGION_ROLE_COLL_OTHER},
};

struct collective_meaning collective_of_mpi_name(const char *name)
{
    g_autofree char *lower = g_ascii_strdown(name, -1);
    const char *rest = g_str_has_prefix(lower, "mpi_") ? lower + strlen("mpi_") : lower;
    rest += *rest == 'i';
    bool is_neighbourly = g_str_has_prefix(rest, "neighbor_");
    rest += is_neighbourly ? strlen("neighbor_") : 0;
    for (size_t index = 0; index < G_N_ELEMENTS(collectives); index++) {
        struct collective_meaning meaning = collectives[index];
        meaning.role = is_neighbourly ? OTF2_REGION_ROLE_COLL_OTHER : meaning.role;
        if (g_str_has_prefix(rest, meaning.name) && !g_str_equal(rest, "reduce_local"))
            return meaning;
    }
    bool frees = g_regex_match_simple("_(free|close|disconnect)", lower, 0, 0);
    bool makes = g_regex_match_simple("comm_|cart_|graph_|_(create|allocate|open)", lower, 0, 0);
    return (struct collective_meaning){NULL,
                                       frees   ? OTF2_COLLECTIVE_OP_DESTROY_HANDLE
                                       : makes ? OTF2_COLLECTIVE_OP_CREATE_HANDLE
                                               : OTF2_COLLECTIVE_OP_BARRIER,
                                       OTF2_REGION_ROLE_COLL_OTHER};
}

static const struct {
    const char *name;
    OTF2_RegionRole role;
} openmp_waits[] = {
    {"OpenMP barrier", OTF2_REGION_ROLE_BARRIER},
    {"OpenMP barrier", OTF2_REGION_ROLE_IMPLICIT_BARRIER},
    {"OpenMP task wait", OTF2_REGION_ROLE_TASK_WAIT},
    {"OpenMP critical", OTF2_REGION_ROLE_CRITICAL},
    {"OpenMP ordered", OTF2_REGION_ROLE_ORDERED},
    {"OpenMP lock", OTF2_REGION_ROLE_WRAPPER},
    {OPENMP_IDLE_NAME, OTF2_REGION_ROLE_ARTIFICIAL},
};

const char *openmp_wait_of_role(OTF2_RegionRole role)
{
    for (size_t index = 0; index < G_N_ELEMENTS(openmp_waits); index++) {
        if (openmp_waits[index].role == role && role != OTF2_REGION_ROLE_ARTIFICIAL)
            return openmp_waits[index].name;
    }
    return NULL;
}

OTF2_RegionRole role_of_openmp_wait(const char *name)
{
    for (size_t index = 0; index < G_N_ELEMENTS(openmp_waits); index++) {
        if (g_str_equal(openmp_waits[index].name, name))
            return openmp_waits[index].role;
    }
    return OTF2_REGION_ROLE_UNKNOWN;
}
