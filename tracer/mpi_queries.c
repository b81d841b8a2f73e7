#include "tracer/mpi_queries.h"

struct mpi_queries pmpi;

#define BIND_QUERY(name) has_all &= (pmpi.name = find(library, "PMPI_" #name)) != NULL;

bool queries_bind(void *library, symbol_finder find)
{
    bool has_all = true;
    FOR_EACH_QUERY(BIND_QUERY)
    return has_all;
}
