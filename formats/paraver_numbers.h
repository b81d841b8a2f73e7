/* The numbers that Extrae gives to states, types of events and MPI calls, and a few of our own. */
#pragma once

#include "formats/foreign_layout.h"

#include <glib.h>

enum paraver_state {
    STATE_IDLE = 0,
    STATE_RUNNING = 1,
    STATE_NOT_CREATED = 2,
    STATE_RECEIVING = 3,
    STATE_SENDING = 4,
    STATE_SYNCHRONIZING = 5,
    STATE_PROBING = 6,
    STATE_FORKING = 7,
    STATE_WAITING = 8,
    STATE_IMMEDIATE_SEND = 10,
    STATE_IMMEDIATE_RECEIVE = 11,
    STATE_FILE = 12,
    STATE_COLLECTIVE = 13,
    STATE_NOT_TRACING = 14,
    STATE_OTHER = 15,
    STATE_SEND_RECEIVE = 16,
    STATE_TRANSFER = 17,
    STATE_COUNT,
};

enum paraver_type {
    TYPE_SAMPLED_FUNCTION = 30000000, /* these two plus the depth, from 0 */
    TYPE_SAMPLED_LINE = 30000100,
    TYPE_TRACING = 40000012,
    TYPE_PRESET_COUNTER = 42000000,
    TYPE_NATIVE_COUNTER = 44000000,
    TYPE_UNCORE_COUNTER = 46000000,
    TYPE_POINT_TO_POINT = 50000001,
    TYPE_COLLECTIVE,
    TYPE_OTHER_MPI,
    TYPE_ONE_SIDED,
    TYPE_FILE,
    TYPE_ONE_SIDED_BYTES = 50001000,
    TYPE_ONE_SIDED_TARGET,
    TYPE_SENT_BYTES = 50100001,
    TYPE_RECEIVED_BYTES,
    TYPE_IS_ROOT,
    TYPE_COMMUNICATOR,
    /* Ours. */
    TYPE_CALL_COUNT = 50900001, /* what an entry stands for, if not one call */
    TYPE_LONE_SEND_BYTES,       /* these two: a send whose receive is not in the trace */
    TYPE_LONE_SEND_TASK,        /* from 1 across all applications */
    TYPE_SAMPLED_NS,
    TYPE_SAMPLED_OFF_CPU_NS,
    TYPE_SUMMED_NS, /* the length of a stretch of which a full file kept only totals */
    /* A total has these two, and then a task or one of the five that follow it. */
    TYPE_SUMMED_COUNT,
    TYPE_SUMMED_AMOUNT, /* nanoseconds or bytes */
    TYPE_SUMMED_TASK,
    TYPE_SUMMED_CALL, /* in the order of MPI's types, and with their values */
    TYPE_LAST_SUMMED = TYPE_SUMMED_CALL + TYPE_FILE - TYPE_POINT_TO_POINT,

    TYPE_PARALLEL = 60000001,
    TYPE_BARRIER = 60000005,
    TYPE_NAMED_LOCK,
    TYPE_UNNAMED_LOCK,
    TYPE_PARALLEL_FUNCTION = 60000018,
    TYPE_USER_FUNCTION,
    TYPE_PTHREAD_FUNCTION,
    TYPE_TASK_WAIT = 60000022,
    TYPE_TASK_FUNCTION,
    TYPE_PARALLEL_LINE = 60000118,
    TYPE_CALLER = 70000000, /* these two plus the depth, from 1 */
    TYPE_CALLER_LINE = 80000000,
    TYPE_AFTER_EXTRAE = 90000000,
    TYPE_FIRST_VALUE = 91000000, /* ours */
};

enum {
    PARAVER_DEPTHS = 100,
    COUNTERS_PER_KIND = 1000000,
};

static inline bool paraver_type_is_mpi(uint32_t type)
{
    return type >= TYPE_POINT_TO_POINT && type <= TYPE_FILE;
}

static inline bool paraver_type_is_within(uint32_t type, uint32_t first, uint32_t count)
{
    return type - first < count;
}

static inline bool paraver_type_is_counter(uint32_t type)
{
    return paraver_type_is_within(type, TYPE_PRESET_COUNTER, COUNTERS_PER_KIND) ||
           paraver_type_is_within(type, TYPE_NATIVE_COUNTER, COUNTERS_PER_KIND) ||
           paraver_type_is_within(type, TYPE_UNCORE_COUNTER, COUNTERS_PER_KIND);
}

/* Its values enter functions, and 0 leaves the innermost. */
static inline bool paraver_type_nests(uint32_t type)
{
    return paraver_type_is_within(type, TYPE_PARALLEL_FUNCTION, 3) || type == TYPE_TASK_FUNCTION;
}

/* One of Extrae's that becomes no call, caller, sample, counter or region when it is read. */
bool paraver_type_is_in_no_table(uint32_t type);

struct paraver_call {
    const char *name; /* without MPI_ */
    uint32_t value;   /* 0 if Extrae has none */
    enum call_class call_class;
    enum paraver_state state;
    enum paraver_type type;
};

/* For a call that they do not know, both give no name and no value, and guess the rest. */
struct paraver_call paraver_call_named(const char *name, enum call_class call_class);
struct paraver_call paraver_call_numbered(uint32_t type, uint64_t value);

struct paraver_state_label {
    const char *name;
    uint32_t colour;
};

extern const struct paraver_state_label paraver_states[STATE_COUNT];

/* The .prv, the .pcf and the .row of a trace, whether they exist or not. */
GStrv paraver_list_parts(const char *path);
