#include "tracer/mpi_call.h"

#include "collector/definitions.h"
#include "tracer/call_sites.h"
#include "tracer/mpi_scopes.h"

#include <errno.h>

any_function real_functions[CALL_COUNT];

#define DESCRIPTION(id, name, call_class, layout, scope) {#name, call_class, layout, scope},
static const struct {
    const char *name;
    enum call_class call_class;
    uint32_t layout;
    enum scope_kind scope_kind;
} descriptions[CALL_COUNT] = {FOR_EACH_CALL(DESCRIPTION)};

static __thread struct {
    const void *site;
    any_function tool;
} handed_over;

static enum operation operation_of(MPI_Op op)
{
    const MPI_Op predefined[OPERATION_COUNT] = {
        [OPERATION_MAX] = MPI_MAX,         [OPERATION_MIN] = MPI_MIN,
        [OPERATION_SUM] = MPI_SUM,         [OPERATION_PROD] = MPI_PROD,
        [OPERATION_LAND] = MPI_LAND,       [OPERATION_BAND] = MPI_BAND,
        [OPERATION_LOR] = MPI_LOR,         [OPERATION_BOR] = MPI_BOR,
        [OPERATION_LXOR] = MPI_LXOR,       [OPERATION_BXOR] = MPI_BXOR,
        [OPERATION_MAXLOC] = MPI_MAXLOC,   [OPERATION_MINLOC] = MPI_MINLOC,
        [OPERATION_REPLACE] = MPI_REPLACE, [OPERATION_NO_OP] = MPI_NO_OP,
    };
    for (enum operation operation = OPERATION_NONE; operation < OPERATION_COUNT; operation++) {
        if (predefined[operation] == op)
            return operation;
    }
    return OPERATION_USER;
}

static void define_shape(struct recorder *recorder, struct shape *slot, const struct shape_key *key,
                         enum call_id id, const struct user_site *site, MPI_Op op)
{
    struct communicator *communicator = scope_communicator(descriptions[id].scope_kind, key->scope);
    struct code_place place =
        site->script_place.module ? site->script_place : modules_locate(site->address);
    definitions_add_call(id, descriptions[id].call_class, descriptions[id].name);
    recorder_define_shape(recorder, slot, key,
                          &(struct shape_definition){
                              .call = id,
                              .layout = descriptions[id].layout,
                              .module = place.module,
                              .offset = place.offset,
                              .communicator = communicator->id,
                              .operation = operation_of(op),
                          });
    slot->scope_data = communicator;
}

void call_hand_over(const void *site, any_function tool)
{
    handed_over.site = site;
    handed_over.tool = tool;
    this_recorder = NULL;
}

struct prepared_call call_prepare(enum call_id id, const void *site, const void *frame,
                                  uintptr_t scope, MPI_Op op)
{
    int saved_errno = errno;
    struct prepared_call call = {handed_over.tool ? handed_over.tool : real_functions[id]};
    site = handed_over.tool ? handed_over.site : site;
    handed_over.tool = NULL;

    struct recorder *recorder = recorder_of_thread();
    if (recorder && recorder_is_inside_call(recorder, frame)) {
        /* Its time is the outer call's. */
        recorder->stream.live->position.unrecorded_calls += call_site_is_callback(recorder, site);
    } else if (recorder) {
        /* Before making room: finding a script's line can run its code, and so other calls. */
        struct user_site user = call_site_of_user(recorder, site, frame);
        recorder->is_in_tool = call.real != real_functions[id];
        call.recorder = recorder_make_room(recorder) ? recorder : NULL;
        struct shape_key key = {user.address, scope, (uintptr_t)op ^ user.script_place.offset << 44,
                                shape_stamp(id)};
        call.shape = recorder_probe_shape(recorder, &key);
        if (call.recorder && !shape_matches(call.shape, key))
            define_shape(recorder, call.shape, &key, id, &user, op);
    }
    errno = saved_errno;
    return call;
}

static int class_of(int result)
{
    int error_class = MPI_ERR_UNKNOWN;
    PMPI_Error_class(result, &error_class);
    return error_class;
}

bool error_is_truncation(int result)
{
    return class_of(result) == MPI_ERR_TRUNCATE;
}

bool error_is_refusal(int result)
{
    static const int refusals[] = {MPI_ERR_BUFFER,   MPI_ERR_COUNT, MPI_ERR_TYPE,  MPI_ERR_COMM,
                                   MPI_ERR_RANK,     MPI_ERR_ROOT,  MPI_ERR_GROUP, MPI_ERR_OP,
                                   MPI_ERR_TOPOLOGY, MPI_ERR_DIMS,  MPI_ERR_ARG,   MPI_ERR_INFO};
    int error_class = class_of(result);
    for (size_t index = 0; index < sizeof refusals / sizeof *refusals; index++) {
        if (error_class == refusals[index])
            return true;
    }
    return false;
}

bool error_has_ended(int result, const MPI_Status *status)
{
    return class_of(result) == MPI_ERR_IN_STATUS ? status && status->MPI_ERROR != MPI_ERR_PENDING
                                                 : error_is_truncation(result);
}
