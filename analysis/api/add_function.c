#include "analysis/api/add_function.h"

#include "analysis/api/errors.h"
#include "analysis/views/functions.h"

struct added_function {
    struct own_function own;
    struct ranktape_function user;
};

struct worker {
    const struct ranktape_function *function;
    void *state;
};

static const struct {
    enum ranktape_input input;
    enum foreign_stream stream;
} streams[] = {
    {RANKTAPE_STATES, FOREIGN_STATES},
    {RANKTAPE_EVENTS, FOREIGN_EVENTS},
    {RANKTAPE_SENDS, FOREIGN_SENDS},
    {RANKTAPE_RECEIVES, FOREIGN_RECEIVES},
};

OwnFunctions *added_functions(void)
{
    static OwnFunctions *functions;
    return functions = functions ? functions : g_ptr_array_new();
}

static void *worker_new(void *data, GError **error)
{
    const struct ranktape_function *function = data;
    api_forget_error();
    struct worker worker = {function, function->data};
    if (!function->new_worker || (worker.state = function->new_worker(function->data)))
        return g_memdup2(&worker, sizeof worker);
    api_take_error(error, function->name);
    return NULL;
}

static void worker_free(void *data)
{
    struct worker *worker = data;
    if (worker->function->free_worker)
        worker->function->free_worker(worker->state);
    g_free(worker);
}

static void *row_new(const struct own_call *call, GError **error)
{
    (void)error;
    return g_malloc0(MAX(((const struct worker *)call->worker)->function->memory_bytes, 1));
}

static void row_free(void *data, void *row)
{
    const struct worker *worker = data;
    if (worker->function->release_memory)
        worker->function->release_memory(row, worker->state);
    g_free(row);
}

static bool take_step(const struct own_call *call, struct ranktape_step *step, double *value,
                      GError **error)
{
    _Static_assert(sizeof(struct ranktape_parameter) == sizeof(struct view_parameter),
                   "the engine's parameters are passed on as they are");
    const struct worker *worker = call->worker;
    step->object = (int32_t)call->object;
    step->unit_ns = call->unit_ns;
    step->parameters = (const struct ranktape_parameter *)call->parameters;
    step->parameter_count = call->parameter_count;
    step->memory = call->row;
    return worker->function->step(step, value, worker->state) == 0 ||
           api_take_error(error, worker->function->name);
}

static bool of_record(const struct own_call *call, const struct foreign_record *record,
                      double *value, GError **error)
{
    struct ranktape_step step = {
        .begin_ns = record->time_ns, .end_ns = record->time_ns, .partner = RANKTAPE_NONE};
    if (record->stream == FOREIGN_STATES) {
        step.input = RANKTAPE_STATES;
        step.end_ns = record->end_ns;
        step.value = (double)record->state;
    } else if (record->stream == FOREIGN_EVENTS) {
        const struct foreign_event *event = record->events;
        step.input = RANKTAPE_EVENTS;
        step.type = event->type;
        step.value = event->is_negative ? (double)(int64_t)event->value : (double)event->value;
    } else {
        const struct foreign_message *message = &record->message;
        bool is_send = record->stream == FOREIGN_SENDS;
        step.input = is_send ? RANKTAPE_SENDS : RANKTAPE_RECEIVES;
        step.begin_ns = message->physical_send_ns;
        step.end_ns = message->physical_receive_ns;
        step.type = message->tag;
        step.value = (double)message->size_bytes;
        step.partner = (int32_t)(is_send ? message->receiver_row : message->sender_row);
    }
    return take_step(call, &step, value, error);
}

static bool of_burst(const struct own_call *call, int64_t begin_ns, int64_t end_ns, double *value,
                     GError **error)
{
    struct ranktape_step step = {RANKTAPE_BURSTS, .begin_ns = begin_ns, .end_ns = end_ns,
                                 .value = *value, .partner = RANKTAPE_NONE};
    return take_step(call, &step, value, error);
}

static int check_function(const struct ranktape_function *function)
{
    if (!function || !function->name || !*function->name || !function->step)
        return ranktape_fail("a semantic function needs a name and a step");
    if (!function->inputs || function->inputs > RANKTAPE_BURSTS)
        return ranktape_fail("the function '%s' must take either bursts, or any of states, events, "
                             "sends and receives",
                             function->name);
    if (function_find(function->inputs == RANKTAPE_BURSTS ? COMPOSE_FUNCTION : THREAD_FUNCTION,
                      function->name))
        return ranktape_fail("'%s' is the name of one of Paraver's functions", function->name);
    for (guint index = 0; index < added_functions()->len; index++) {
        const struct own_function *earlier = added_functions()->pdata[index];
        if (g_ascii_strcasecmp(earlier->name, function->name) == 0)
            return ranktape_fail("there is a function '%s' already", function->name);
    }
    return 0;
}

int ranktape_add_function(const struct ranktape_function *function)
{
    if (check_function(function))
        return -1;
    struct added_function *added = g_new(struct added_function, 1);
    added->user = *function;
    added->user.name = g_intern_string(function->name);
    bool composes = function->inputs == RANKTAPE_BURSTS;
    added->own = (struct own_function){
        .name = added->user.name,
        .data = &added->user,
        .worker_new = worker_new,
        .worker_free = worker_free,
        .row_new = row_new,
        .row_free = row_free,
        .of_record = composes ? NULL : of_record,
        .of_burst = composes ? of_burst : NULL,
    };
    for (size_t at = 0; at < G_N_ELEMENTS(streams); at++)
        added->own.streams |=
            function->inputs & streams[at].input ? STREAM_BIT(streams[at].stream) : 0;
    g_ptr_array_add(added_functions(), &added->own);
    return 0;
}
