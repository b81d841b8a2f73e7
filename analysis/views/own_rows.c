#include "analysis/views/stages.h"

static bool find_worker_state(struct window_worker *worker, const struct own_function *function,
                              void **state, GError **error)
{
    *state = function->data;
    if (!function->worker_new)
        return true;
    worker->own_states = worker->own_states ? worker->own_states : g_hash_table_new(NULL, NULL);
    if (!(*state = g_hash_table_lookup(worker->own_states, function)) &&
        (*state = function->worker_new(function->data, error)))
        g_hash_table_insert(worker->own_states, (void *)function, *state);
    return *state != NULL;
}

static void free_worker_state(void *key, void *state, G_GNUC_UNUSED void *data)
{
    const struct own_function *function = key;
    if (function->worker_free)
        function->worker_free(state);
}

void window_worker_finish(struct window_worker *worker)
{
    if (worker->own_states)
        g_hash_table_foreach(worker->own_states, free_worker_state, NULL);
    g_clear_pointer(&worker->own_states, g_hash_table_unref);
}

void own_row_open(struct own_row *row, struct window_worker *worker,
                  const struct view_window *window, const struct view_call *call, uint32_t object)
{
    const struct own_function *function = call->own;
    *row = (struct own_row){
        worker->windows,
        function,
        {NULL, NULL, call->parameters, call->parameter_count, window->unit_ns, object}};
    GError *error = NULL;
    row->is_open = !worker->windows->failure &&
                   find_worker_state(worker, function, &row->call.worker, &error) &&
                   (!function->row_new || (row->call.row = function->row_new(&row->call, &error)));
    if (error)
        windows_fail(worker->windows, error);
}

static double give_up(struct own_row *row, GError *error)
{
    if (error)
        windows_fail(row->windows, error);
    own_row_close(row);
    return 0;
}

double own_row_of_record(struct own_row *row, const struct foreign_record *record, double value)
{
    GError *error = NULL;
    return row->is_open && row->function->of_record(&row->call, record, &value, &error)
               ? value
               : give_up(row, error);
}

double own_row_of_burst(struct own_row *row, int64_t begin_ns, int64_t end_ns, double value)
{
    GError *error = NULL;
    return row->is_open && row->function->of_burst(&row->call, begin_ns, end_ns, &value, &error)
               ? value
               : give_up(row, error);
}

void own_row_close(struct own_row *row)
{
    if (row->is_open && row->call.row && row->function->row_free)
        row->function->row_free(row->call.worker, row->call.row);
    row->is_open = false;
}
