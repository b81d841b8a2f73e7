#include "tracer/mpi_call.h"

#include "collector/definitions.h"

#include <errno.h>

any_function real_functions[CALL_COUNT];

#define DESCRIPTION(id, name, call_class, layout) {#name, call_class, layout},
static const struct {
    const char *name;
    enum call_class call_class;
    uint32_t layout;
} descriptions[CALL_COUNT] = {FOR_EACH_CALL(DESCRIPTION)};

static enum operation operation_of(MPI_Op op)
{
    const MPI_Op predefined[OPERATION_COUNT] = {
        [OPERATION_MAX] = MPI_MAX,       [OPERATION_MIN] = MPI_MIN,
        [OPERATION_SUM] = MPI_SUM,       [OPERATION_PROD] = MPI_PROD,
        [OPERATION_LAND] = MPI_LAND,     [OPERATION_BAND] = MPI_BAND,
        [OPERATION_LOR] = MPI_LOR,       [OPERATION_BOR] = MPI_BOR,
        [OPERATION_LXOR] = MPI_LXOR,     [OPERATION_BXOR] = MPI_BXOR,
        [OPERATION_MAXLOC] = MPI_MAXLOC, [OPERATION_MINLOC] = MPI_MINLOC,
    };
    for (enum operation operation = OPERATION_NONE; operation < OPERATION_COUNT; operation++) {
        if (predefined[operation] == op)
            return operation;
    }
    return OPERATION_USER;
}

struct shape *call_find_shape(struct recorder *recorder, enum call_id id, const void *site,
                              MPI_Comm comm, MPI_Op op)
{
    struct shape_key key = {site, (uintptr_t)comm, (uintptr_t)op, shape_stamp(id)};
    struct shape *shape = recorder_probe_shape(recorder, &key);
    if (shape_matches(shape, key))
        return shape;

    int saved_errno = errno;
    struct communicator *communicator = communicator_of(comm);
    definitions_add_call(id, descriptions[id].call_class, descriptions[id].name);
    recorder_define_shape(recorder, shape, &key,
                          (struct shape_definition){
                              .call = id,
                              .layout = descriptions[id].layout,
                              .communicator = communicator->id,
                              .operation = operation_of(op),
                          });
    shape->scope_data = communicator;
    errno = saved_errno;
    return shape;
}

bool error_is_truncation(int result)
{
    int error_class;
    return PMPI_Error_class(result, &error_class) == MPI_SUCCESS && error_class == MPI_ERR_TRUNCATE;
}
