/* Thread functions of states, of events, and of where a thread runs. */
#include "analysis/views/functions.h"
#include "analysis/views/thread_source.h"
#include "formats/paraver_numbers.h"

#define STATES STREAM_BIT(FOREIGN_STATES)
#define EVENTS STREAM_BIT(FOREIGN_EVENTS)

static double if_listed(const struct thread_source *source, double value)
{
    return parameter_lists(source->parameters, value) ? value : 0;
}

static double opening_value(struct thread_source *source)
{
    return source->opening.value;
}

static double is_running(struct thread_source *source)
{
    return source->opening.value == STATE_RUNNING;
}

static double is_not_zero(struct thread_source *source)
{
    return source->opening.value != 0;
}

static double value_if_listed(struct thread_source *source)
{
    return if_listed(source, source->opening.value);
}

static double is_listed(struct thread_source *source)
{
    return parameter_lists(source->parameters, source->opening.value);
}

static double is_not_listed(struct thread_source *source)
{
    return !parameter_lists(source->parameters, source->opening.value);
}

static double state_length(struct thread_source *source)
{
    return is_listed(source) *
           ((double)(source->opening.end_ns - source->opening.time_ns) / source->unit_ns);
}

static double opening_type(struct thread_source *source)
{
    return source->opening.type;
}

static double last_value_not_zero(struct thread_source *source)
{
    return source->opening.value != 0 ? source->opening.value : source->value;
}

static double closing_type(struct thread_source *source)
{
    return source->closing.type;
}

static double closing_value(struct thread_source *source)
{
    return source->closing.value;
}

static double time_between(struct thread_source *source)
{
    return source_is_closed(source)
               ? (double)(source->closing.time_ns - source->opening.time_ns) / source->unit_ns
               : 0;
}

static double per_time(struct thread_source *source, double value)
{
    double length = time_between(source);
    return length != 0 ? value * source->parameters->values[0] / length : 0;
}

static double opening_rate(struct thread_source *source)
{
    return per_time(source, source->opening.value);
}

static double closing_rate(struct thread_source *source)
{
    return per_time(source, source->closing.value);
}

static double is_in_range(struct thread_source *source)
{
    return source->opening.value >= source->parameters[0].values[0] &&
           source->opening.value <= source->parameters[1].values[0];
}

HOT_INLINE double id_at(const struct thread_source *source, enum view_level level)
{
    return objects_holding(&source->windows->objects, level, source->row, source->opening.cpu) + 1;
}

#define ID_FUNCTIONS(name, level)                                                                  \
    static double name##_id(struct thread_source *source)                                          \
    {                                                                                              \
        return id_at(source, level);                                                               \
    }                                                                                              \
    static double listed_##name##_id(struct thread_source *source)                                 \
    {                                                                                              \
        return if_listed(source, id_at(source, level));                                            \
    }

ID_FUNCTIONS(thread, LEVEL_THREAD)
ID_FUNCTIONS(task, LEVEL_TASK)
ID_FUNCTIONS(application, LEVEL_APPLICATION)
ID_FUNCTIONS(cpu, LEVEL_CPU)
ID_FUNCTIONS(node, LEVEL_NODE)

static const struct thread_function functions[] = {
    {{"State As Is", MEANS_STATE}, opening_value, STATES},
    {{"Useful", MEANS_STATE}, is_running, STATES},
    {{"State Sign"}, is_not_zero, STATES},
    {{"Given State", MEANS_STATE, {1}}, value_if_listed, STATES},
    {{"In State", MEANS_NUMBER, {1}}, is_listed, STATES},
    {{"Not In State", MEANS_NUMBER, {1}}, is_not_listed, STATES},
    {{"State Record Dur.", MEANS_NUMBER, {1}}, state_length, STATES},

    {{"Last Evt Type", MEANS_EVENT_TYPE}, opening_type, EVENTS},
    {{"Last Evt Val", MEANS_EVENT_VALUE}, opening_value, EVENTS},
    {{"Last Evt Val w/o Bursts", MEANS_EVENT_VALUE, {0}, true}, last_value_not_zero, EVENTS},
    {{"Next Evt Type", MEANS_EVENT_TYPE}, closing_type, EVENTS, true},
    {{"Next Evt Val", MEANS_EVENT_VALUE}, closing_value, EVENTS, true},
    {{"Avg Next Evt Val", MEANS_NUMBER, {1}}, closing_rate, EVENTS, true},
    {{"Avg Last Evt Val", MEANS_NUMBER, {1}}, opening_rate, EVENTS},
    {{"Given Evt Val", MEANS_EVENT_VALUE, {1}}, value_if_listed, EVENTS},
    {{"In Evt Val", MEANS_NUMBER, {1}}, is_listed, EVENTS},
    {{"Not In Evt Val", MEANS_NUMBER, {1}}, is_not_listed, EVENTS},
    {{"In Evt Range", MEANS_NUMBER, {0, 1}}, is_in_range, EVENTS},
    {{"Int. Between Evt"}, time_between, EVENTS},

    {{"Application ID", MEANS_APPLICATION}, application_id, STATES | EVENTS, true},
    {{"TaskID", MEANS_TASK}, task_id, STATES | EVENTS, true},
    {{"Thread ID", MEANS_THREAD}, thread_id, STATES | EVENTS, true},
    {{"Node ID", MEANS_NODE}, node_id, STATES | EVENTS},
    {{"Cpu ID", MEANS_CPU}, cpu_id, STATES | EVENTS},
    {{"In Appl ID", MEANS_NUMBER, {1}}, listed_application_id, STATES | EVENTS},
    {{"In Task ID", MEANS_NUMBER, {1}}, listed_task_id, STATES | EVENTS},
    {{"In Thread ID", MEANS_NUMBER, {1}}, listed_thread_id, STATES | EVENTS},
    {{"In Node ID", MEANS_NUMBER, {1}}, listed_node_id, STATES | EVENTS},
    {{"In Cpu ID", MEANS_NUMBER, {1}}, listed_cpu_id, STATES | EVENTS},
};

const struct function_list thread_functions = FUNCTION_LIST(functions);

static const struct thread_function own = {{"", .has_memory = true}, opening_value};
const struct function_traits *const own_thread_function = &own.traits;
