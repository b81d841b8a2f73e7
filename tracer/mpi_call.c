#include "tracer/mpi_call.h"

#include "collector/definitions.h"
#include "collector/pause.h"
#include "collector/settings.h"
#include "collector/threads.h"
#include "tracer/call_counters.h"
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

static THREAD_LOCAL struct {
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

const char *call_name(uint32_t id)
{
    return descriptions[id % CALL_COUNT].name;
}

static void define_shape(struct recorder *recorder, struct shape *slot, const struct shape_key *key,
                         enum call_id id, const struct callers *callers, MPI_Op op)
{
    struct communicator *communicator = scope_communicator(descriptions[id].scope_kind, key->scope);
    struct shape_definition shape = {id, descriptions[id].layout, operation_of(op),
                                     communicator->id, callers->count};
    for (uint32_t index = 0; index < callers->count; index++)
        shape.places[index] = callers->is_script
                                  ? callers->script_places[index]
                                  : recorder_place(recorder, callers->addresses[index]);
    definitions_add_call(id, descriptions[id].call_class, descriptions[id].name);
    recorder_define_shape(recorder, slot, key, &shape);
    slot->scope_data = communicator;
}

/* With further callers or a script's line in it, the key is one that the common case never finds.
 */
static struct shape_key key_of(enum call_id id, const struct callers *callers, uintptr_t scope,
                               MPI_Op op)
{
    uint64_t rest = 0;
    for (uint32_t index = 0; index < callers->count; index++) {
        const struct code_place *place = &callers->script_places[index];
        if (callers->is_script || settings.caller_count > 1)
            rest = hash_top_bits(rest ^ rest >> 32 ^
                                 (callers->is_script ? (uint64_t)place->module << 32 | place->offset
                                                     : callers->addresses[index]));
    }
    return (struct shape_key){(const void *)callers->addresses[0], scope, (uintptr_t)op ^ rest,
                              shape_stamp(id)};
}

void call_hand_over(const void *site, any_function tool)
{
    handed_over.site = site;
    handed_over.tool = tool;
    this_recorder = NULL;
}

/* An attribute's callback may end in a jump to MPI, and then seems to be MPI itself. */
static bool is_cleaning_up(const struct recorder *recorder, enum call_id id)
{
    return !recorder->is_in_tool &&
           (recorder->open_call == CALL_MPI_Finalize ||
            recorder->open_call == CALL_MPI_Comm_free) &&
           (descriptions[id].call_class == CLASS_WAIT || id == CALL_MPI_Comm_free);
}

struct prepared_call call_prepare(enum call_id id, const void *site, const void *frame,
                                  const void *caller_stack, uintptr_t scope, MPI_Op op)
{
    int saved_errno = errno;
    struct prepared_call call = {handed_over.tool ? handed_over.tool : real_functions[id]};
    site = handed_over.tool ? handed_over.site : site;
    handed_over.tool = NULL;

    struct recorder *recorder = recorder_of_thread();
    if (recorder && recorder_is_inside_call(recorder, frame)) {
        /* Its time is the outer call's. */
        recorder->stream.live->position.unrecorded_calls +=
            call_site_is_callback(recorder, site) || is_cleaning_up(recorder, id);
    } else if (recorder) {
        /* Before making room: finding a script's line can run its code, and so other calls. */
        struct callers callers;
        callers_find(&callers, recorder, (uintptr_t)site, frame, (uintptr_t)caller_stack);
        if (id == CALL_MPI_Finalize || id == CALL_MPI_Abort)
            pause_set(false);
        recorder->is_in_tool = call.real != real_functions[id];
        /* The key first, so that a pause that comes in between makes it stale. */
        struct shape_key key = key_of(id, &callers, scope, op);
        call.recorder = recorder_make_room(recorder) ? recorder : NULL;
        call.shape = recorder_probe_shape(recorder, &key);
        if (call.recorder && !shape_matches(call.shape, key))
            define_shape(recorder, call.shape, &key, id, &callers, op);
        if (call.recorder && settings.counts_calls)
            call.real = call_counters_around(call.real);
    }
    this_recorder = settings.counts_calls ? NULL : recorder;
    errno = saved_errno;
    return call;
}
